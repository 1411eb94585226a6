// What the package's types must allow and forbid. It is only compiled.

import { type Amount, Program, TrapError, World } from "micromach";

const world = new World(await Program.fetch("forge.mm"), { seed: 1n, policy: "ordered" });
export const sum: number = world.get("gold") + world.transact(() => world.fire("smith", { times: 2 }).count);
export const price: Amount = world.quote("smith").lines[0].taken.least;
export const file = new Blob([world.save()]);
export const lastSave = (error: unknown) => (error instanceof TrapError ? error.lastSave : undefined);
for (const event of world.events()) if (event.type === "fault") event.faults.includes("overflow");

// @ts-expect-error An amount may be too large for arithmetic.
export const twice = world.getAmount("gold") * 2;
// @ts-expect-error An instance is no number.
world.despawn(1);
// @ts-expect-error There is no such period.
world.total("gold", "today");
// @ts-expect-error The module's own objects are hidden.
world.program.core();
