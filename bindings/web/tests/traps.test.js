import { test } from "node:test";
import cases from "./cases/traps.js";
import { base, read } from "./support.js";

for (const [name, run] of Object.entries(cases)) test(name, () => run({ base, read }));
