import * as check from "./checks.js";
import { CoreProgram } from "./core.js";
import { CompileError, MicromachError } from "./errors.js";
import { open, resolve } from "./files.js";
import type { Amount } from "./numbers.js";
import { currentLife, guarded, init, type Life } from "./runtime.js";
import type { AssertionInfo, Diagnostic, Named, NodeInfo, Sources } from "./types.js";

/** How a program was made. It outlives a trap, so that the program can be made again. */
interface Recipe {
  first: () => CoreProgram | undefined;
  edits: readonly Edit[];
}
type Edit = (core: CoreProgram) => CoreProgram | undefined;

/** A server that answers every name with a model that uses a further one would never be done. */
const MOST_FETCHED_FILES = 1000;

/** A compiled model. It never changes, and any number of worlds may share it. */
export class Program {
  /** @internal The handles of the paths that its worlds have been asked for. */
  readonly handles = new Map<string, bigint>();
  readonly #recipe: Recipe;
  #core: CoreProgram | undefined;
  #life: Life | undefined;

  private constructor(recipe: Recipe, core: CoreProgram | undefined) {
    if (!(core instanceof CoreProgram)) throw new TypeError("use Program.compile() or Program.fetch()");
    this.#recipe = recipe;
    this.#core = core;
    this.#life = currentLife();
  }

  /**
   * Compiles a model, whose files are read in order as one text.
   * @throws {CompileError} with every error in it.
   */
  static compile(sources: Sources): Program {
    const files = pack(sources, "model.mm");
    const first = (): CoreProgram | undefined => CoreProgram.compile(...files);
    return new Program({ first, edits: [] }, guarded(first));
  }

  /**
   * Fetches and compiles a model, with the tables and files that it names. Under Node it also reads files.
   * @param options For `fetch`. By default a cached file is checked with the server, so that all are of one version.
   */
  static async fetch(address: string | URL, options?: RequestInit): Promise<Program> {
    const url = resolve(address instanceof URL ? address : check.text("an address", address));
    const read = async (url: URL): Promise<ArrayBuffer> =>
      (await open(url, { cache: "no-cache", ...options })).arrayBuffer();
    // With the dot, no name that a model gives can lead to another host.
    const beside = (name: string): URL =>
      new URL(`./${name.split("/").map(encodeURIComponent).join("/")}`, url);

    const [model] = await Promise.all([read(url), init()]);
    const name = /[^/]*\.mm(ach)?$/i.exec(url.pathname)?.[0] ?? "model.mm";
    const sources = new Map([[decodeURIComponent(name), model]]);
    for (;;) {
      try {
        return Program.compile(sources);
      } catch (error) {
        const named =
          error instanceof CompileError ? error.diagnostics.flatMap((it) => it.missingSource ?? []) : [];
        const missing = [...new Set(named)].filter((name) => !sources.has(name));
        if (missing.length === 0) throw error;
        if (sources.size + missing.length > MOST_FETCHED_FILES) {
          throw new MicromachError("fetch", `${url} names more than ${MOST_FETCHED_FILES} files`);
        }
        const files = await Promise.all(missing.map((name) => read(beside(name))));
        missing.forEach((name, index) => sources.set(name, files[index]));
      }
    }
  }

  /** This model followed by a further section, as if after `modify`. A table replaces the one of its name. */
  amend(sources: Sources): Program {
    const files = pack(sources, "amendment.mm");
    return this.#edit((core) => core.amend(...files));
  }

  /** The same model, whose worlds keep totals for these pools, or families of them. */
  withTotals(pools: readonly string[]): Program {
    if (!Array.isArray(pools)) throw check.wrongType("the pools", "an array of paths", pools);
    const paths = Array.from(pools, (pool) => check.text("a path", pool));
    const handles = BigUint64Array.from(paths, (path) => this.#call((core) => core.handle(path)));
    return this.#edit((core) => core.with_totals(handles));
  }

  /**
   * The same model with other numbers for constant `let`s and table cells. A string is a number as a model writes it.
   * @throws {OverrideError} with the path that is refused.
   */
  withOverrides(overrides: Named<Amount | string>): Program {
    const entries = check.entries("the overrides", overrides);
    const paths = entries.map(([path]) => path);
    const numerals = entries.map(([path, number]) => numeral(path, number));
    return this.#edit((core) => core.with_overrides(paths, numerals));
  }

  /** A hash of what the model does, which peers in lockstep compare. */
  get fingerprint(): bigint {
    return this.#call((core) => core.fingerprint());
  }

  /** What is legal in the model but probably not meant. */
  warnings(): Diagnostic[] {
    return this.#call((core) => core.warnings());
  }

  /** The names of its files. */
  sourceNames(): string[] {
    return this.#call((core) => core.source_names());
  }

  /** What a path stands for, if the model has it. */
  node(path: string): NodeInfo | undefined {
    check.text("a path", path);
    return this.#call((core) => core.node(path));
  }

  /** Every node in the order of the text, then every named `let`. */
  nodes(): NodeInfo[] {
    return this.#call((core) => core.nodes());
  }

  /** The paths of a family's members, such as `stock.iron`, if the model has that family. */
  members(family: string): string[] | undefined {
    check.text("a path", family);
    return this.#call((core) => core.members(family));
  }

  assertions(): AssertionInfo[] {
    return this.#call((core) => core.assertions());
  }

  ends(): AssertionInfo[] {
    return this.#call((core) => core.ends());
  }

  /** Frees its memory now, and not when it is collected. Its worlds go on, and a later use compiles it again. */
  free(): void {
    const core = this.#core;
    this.#core = undefined;
    if (core !== undefined && this.#life === currentLife()) guarded(() => core.free());
  }

  /** @internal */
  core(): CoreProgram {
    if (this.#core === undefined || this.#life !== currentLife()) {
      let core = guarded(this.#recipe.first)!;
      for (const edit of this.#recipe.edits) {
        const before = core;
        core = guarded(() => edit(before))!;
        guarded(() => before.free());
      }
      this.#core = core;
      this.#life = currentLife();
    }
    return this.#core;
  }

  #call<T>(call: (core: CoreProgram) => T): T {
    const core = this.core();
    return guarded(() => call(core));
  }

  #edit(edit: Edit): Program {
    return new Program({ ...this.#recipe, edits: [...this.#recipe.edits, edit] }, this.#call(edit));
  }
}

/** The names, the lengths, and a copy of all the bytes. */
function pack(sources: Sources, loneName: string): [string[], Uint32Array, Uint8Array] {
  const entries = check.entries(
    "the sources",
    typeof sources === "string" ? { [loneName]: sources } : sources,
  );
  const files = entries.map(([name, file]) =>
    typeof file === "string"
      ? new TextEncoder().encode(file)
      : check.bytes(`${name}, if not a string,`, file),
  );
  const bytes = new Uint8Array(files.reduce((sum, file) => sum + file.length, 0));
  let end = 0;
  for (const file of files) {
    bytes.set(file, end);
    end += file.length;
  }
  return [entries.map(([name]) => name), Uint32Array.from(files, (file) => file.length), bytes];
}

function numeral(path: string, number: Amount | string): string {
  if (typeof number === "string") return number;
  check.amount(`the override of \`${path}\``, number);
  if (typeof number === "number" && Math.abs(number) > Number.MAX_SAFE_INTEGER) {
    const message = `the override of \`${path}\` is ${number}, which may have been rounded: pass a bigint or a string`;
    throw new MicromachError("inexact", message);
  }
  return String(number);
}
