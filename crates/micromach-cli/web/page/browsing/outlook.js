// This tab's view of the diagram: what is folded, and where the designer has walked. It outlasts a reload.

/** @import { Camera } from "../viewport.js" */
/** @import { Picture, WantedPicture } from "./protocol.js" */
/**
 * @typedef {object} State
 * @property {string} [title] that of the model
 * @property {Record<string, boolean>} [folds]
 * @property {string} [found] what has a sign of its own, whatever is folded around it
 * @property {string[]} trail the nodes whose neighbours were shown, up to those that are now
 * @property {Camera} [camera] that of the whole diagram
 */

const STORE = "micromach diagram";

export class Outlook {
  /** @type {State} */
  #state = stored();
  #serial = 0;
  /** @type {Picture | undefined} */
  #drawn;
  #refresh;

  /** @param {() => void} refresh */
  constructor(refresh) {
    this.#refresh = refresh;
  }

  /** @returns {Readonly<State>} */
  get state() {
    return this.#state;
  }

  /** @returns {WantedPicture} */
  get wanted() {
    const { folds, found, trail } = this.#state;
    const drawn = this.#drawn?.serial === this.#serial ? this.#drawn.edition : undefined;
    return {
      drawn,
      serial: this.#serial,
      folds,
      focus: trail.at(-1) ?? found,
      onlyNeighbours: trail.length > 0,
    };
  }

  /**
   * Another model may have been started at the same address.
   * @param {string} title
   */
  belongTo(title) {
    if (this.#state.title !== undefined && this.#state.title !== title)
      this.change({ folds: undefined, found: undefined, trail: [], camera: undefined });
    this.note({ title });
  }

  /**
   * Gives whether the picture is of the view that was last chosen.
   * @param {Picture} picture
   */
  receive(picture) {
    this.#drawn = picture;
    if (picture.serial !== this.#serial) return false;
    // The node whose neighbours were shown may have been renamed or deleted.
    this.note({ folds: picture.folds, trail: picture.neighboursLeftOut === null ? [] : this.#state.trail });
    return true;
  }

  /**
   * Chooses a view that needs another picture.
   * @param {Partial<State>} changes
   */
  change(changes) {
    this.#serial++;
    this.note(changes);
    this.#refresh();
  }

  /** @param {Partial<State>} changes */
  note(changes) {
    this.#state = { ...this.#state, ...changes };
    try {
      sessionStorage.setItem(STORE, JSON.stringify(this.#state));
    } catch {
      // A browser that keeps nothing forgets the view at a reload, and works as well otherwise.
    }
  }
}

/** @returns {State} */
function stored() {
  try {
    return { trail: [], ...JSON.parse(sessionStorage.getItem(STORE) ?? "{}") };
  } catch {
    return { trail: [] };
  }
}
