// A computed `at` still sees the instances that end in that step.
Thing(ref total) { pool a at (total + 1) }
let total = sum(things.a)
pool things of Thing(total) at 2  auto drain deaths  auto source births
things -2-> deaths  births --> things

// expect things[3].a: - 3 -
// expect things[4].a: - - 4
