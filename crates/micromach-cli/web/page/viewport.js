// Pans and zooms the diagram.

import { find } from "./dom.js";

const MARGIN = 16;
/** A pointer that moves less has clicked. */
const SLACK = 4;

export class Viewport {
  x = 0;
  y = 0;
  scale = 1;
  size = { width: 0, height: 0 };
  #frame = find("#viewport", HTMLElement);
  #sheet = find("#diagram", HTMLElement);
  #content = { width: 1, height: 1 };
  /** Until the designer moves it, the diagram follows the window's size and its own. */
  #isFitted = true;
  #rest = 0;

  #onMove;

  /**
   * @param {(event: PointerEvent, target: Element) => void} onClick
   * @param {() => void} onMove
   */
  constructor(onClick, onMove) {
    this.#onMove = onMove;
    new ResizeObserver(() => {
      this.size = { width: this.#frame.clientWidth, height: this.#frame.clientHeight };
      if (this.#isFitted) this.fit();
      else onMove();
    }).observe(this.#frame);
    this.#frame.addEventListener("wheel", (event) => this.#wheel(event), { passive: false });
    this.#frame.addEventListener("pointerdown", (event) => this.#drag(event, onClick));
    find("#zoom-in", HTMLElement).onclick = () => this.#zoom(1.4);
    find("#zoom-out", HTMLElement).onclick = () => this.#zoom(1 / 1.4);
    find("#zoom-fit", HTMLElement).onclick = () => this.fit();
  }

  /** @param {SVGSVGElement} svg */
  hold(svg) {
    this.#sheet.replaceChildren(svg);
    this.#content = { width: svg.width.baseVal.value, height: svg.height.baseVal.value };
    if (this.#isFitted) this.fit();
  }

  fit() {
    const [outer, inner] = [this.size, this.#content];
    const scale = Math.min(
      1.5,
      (outer.width - 2 * MARGIN) / inner.width,
      (outer.height - 2 * MARGIN) / inner.height,
    );
    if (scale > 0)
      this.#move((outer.width - inner.width * scale) / 2, (outer.height - inner.height * scale) / 2, scale);
    this.#isFitted = true;
  }

  /**
   * Brings a part of the diagram to the middle, large enough to read.
   * @param {Element} part
   */
  reveal(part) {
    const [box, frame] = [part.getBoundingClientRect(), this.#frame.getBoundingClientRect()];
    const x = this.x + frame.x + frame.width / 2 - box.x - box.width / 2;
    this.#move(x, this.y + frame.y + frame.height / 2 - box.y - box.height / 2, this.scale);
    this.#zoom(Math.max(1, 1 / this.scale));
  }

  /** @param {number} factor */
  #zoom(factor, x = this.size.width / 2, y = this.size.height / 2) {
    const scale = Math.min(Math.max(this.scale * factor, Math.min(this.scale, 0.02)), 6);
    this.#move(x + ((this.x - x) * scale) / this.scale, y + ((this.y - y) * scale) / this.scale, scale);
  }

  /** @param {WheelEvent} event */
  #wheel(event) {
    event.preventDefault();
    const frame = this.#frame.getBoundingClientRect();
    // A pinch on a touchpad comes as a wheel with Ctrl, in far smaller amounts.
    const strength = event.deltaMode ? 0.05 : event.ctrlKey ? 0.01 : 0.002;
    this.#zoom(Math.exp(-event.deltaY * strength), event.clientX - frame.x, event.clientY - frame.y);
  }

  /**
   * @param {PointerEvent} down
   * @param {(event: PointerEvent, target: Element) => void} onClick
   */
  #drag(down, onClick) {
    const { target } = down;
    if (down.button !== 0 || !(target instanceof Element) || target.closest("button")) return;
    const { x, y } = this;
    let hasMoved = false;
    this.#frame.setPointerCapture(down.pointerId);
    this.#frame.onpointermove = (event) => {
      const [right, below] = [event.clientX - down.clientX, event.clientY - down.clientY];
      hasMoved ||= Math.hypot(right, below) > SLACK;
      if (hasMoved) this.#move(x + right, y + below, this.scale);
    };
    this.#frame.onpointerup = this.#frame.onpointercancel = (event) => {
      this.#frame.onpointermove = this.#frame.onpointerup = this.#frame.onpointercancel = null;
      if (!hasMoved && event.type === "pointerup") onClick(event, target);
    };
  }

  /**
   * @param {number} x
   * @param {number} y
   * @param {number} scale
   */
  #move(x, y, scale) {
    [this.x, this.y, this.scale, this.#isFitted] = [x, y, scale, false];
    this.#sheet.style.transform = `translate(${x}px, ${y}px) scale(${scale})`;
    this.#onMove();
    // In motion the browser shifts a bitmap; at rest it draws the diagram sharp again.
    this.#sheet.classList.add("moving");
    clearTimeout(this.#rest);
    this.#rest = window.setTimeout(() => this.#sheet.classList.remove("moving"), 200);
  }
}
