// An `all` turn that the budget cannot pay for moves nothing.
Thing { pool a }
pool things of Thing  auto source s
s -1e15-> things

// budget: 3 more things
// expect things: 0 0
// expect @faults: - BUDGET
