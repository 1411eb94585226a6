// A gate passes over an instance pool that the budget has filled.
Thing { pool a }
pool things of Thing  start source s  gate g  pool rest
s -1e15-> g  g --> things  g --> rest

// budget: 100 more things
// expect things: 0 100
// expect rest: 0 999_999_999_999_900
// expect @faults: - BUDGET
