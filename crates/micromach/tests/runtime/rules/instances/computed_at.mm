// `at` may read a `ref`'s node, as it was before the step that makes the instance.
Creep(ref wave) { pool self at (10 + 5 * wave) }
pool wave  pool creeps of Creep(wave)  auto source s
s --> wave  s --> creeps

// expect creeps[1].self: - 10 10
// expect creeps[2].self: - - 15
