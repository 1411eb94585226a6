export { CompileError, MicromachError, OverrideError, TrapError } from "./errors.js";
export type { ErrorCode } from "./errors.js";
export { BigNumber, scientific } from "./numbers.js";
export type { Amount, Whole } from "./numbers.js";
export { Program } from "./program.js";
export { init, memoryUsage, versions } from "./runtime.js";
export type * from "./types.js";
export { World } from "./world.js";
