import * as check from "./checks.js";
import type { CoreWorld } from "./core.js";
import { MicromachError } from "./errors.js";
import { notes } from "./host.js";
import type { Program } from "./program.js";
import { checked, currentLife, trapped } from "./runtime.js";

type Method = Exclude<keyof CoreWorld, symbol>;

/** A world's way into the module. No call here makes a closure, so that a frame makes no garbage. */
export class Link {
  readonly life = currentLife();
  /** It is kept outside the module, where no trap reaches it. */
  lastSave: Uint8Array<ArrayBuffer> | undefined;
  #core: CoreWorld | undefined;

  constructor(
    core: CoreWorld,
    public program: Program,
  ) {
    this.#core = core;
  }

  get isAlive(): boolean {
    return this.#core !== undefined && this.life.trap === undefined;
  }

  handle(path: string): bigint {
    let handle = this.program.handles.get(path);
    if (handle === undefined) {
      handle = this.call("handle", check.text("a path", path));
      this.program.handles.set(path, handle);
    }
    return handle;
  }

  /** The arguments must have been checked, as whatever this throws is taken for a trap. */
  call<M extends Method>(method: M, ...given: Parameters<CoreWorld[M]>): ReturnType<CoreWorld[M]> {
    const core = this.#live();
    let result;
    try {
      result = Reflect.apply(core[method], core, given);
    } catch (cause) {
      this.life.trap = { cause, panic: notes.panic };
      throw trapped(this.life.trap, this.lastSave?.slice());
    }
    return checked(result);
  }

  /** As `call`, but such that the engine can inline it. */
  step(): void {
    const core = this.#live();
    try {
      core.step();
    } catch (cause) {
      this.life.trap = { cause, panic: notes.panic };
      throw trapped(this.life.trap, this.lastSave?.slice());
    }
    checked(undefined);
  }

  /** Likewise. */
  get(node: bigint, instance: bigint): number {
    const core = this.#live();
    let value;
    try {
      value = core.get(node, instance);
    } catch (cause) {
      this.life.trap = { cause, panic: notes.panic };
      throw trapped(this.life.trap, this.lastSave?.slice());
    }
    return checked(value);
  }

  free(): void {
    if (this.isAlive) this.call("free");
    this.#core = undefined;
  }

  #live(): CoreWorld {
    const { trap } = this.life;
    if (this.#core === undefined) throw new MicromachError("freed", "the world has been freed");
    if (trap !== undefined) throw trapped(trap, this.lastSave?.slice());
    return this.#core;
  }
}
