// `at` and `min` may be negative.
pool debt at -1 min ~6  auto pool cash
debt -3-> cash

// expect debt: -1 -4 -6 -6
// expect cash: 0 3 5 5
