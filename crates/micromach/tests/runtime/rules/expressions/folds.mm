// With no instances a product is 1, and the least and the greatest are 0.
T { pool x at 3 min -9 }  pool ts of T
pool whole  pool halves  pool low  pool high  auto any source s
s -product(ts.x)-> whole  s -8 * product(ts.x / 2)-> halves  s -10 + least(ts.x / 2) * 2-> low  s -10 + greatest(-ts.x)-> high

// before 2: spawn ts
// before 3: spawn ts
// before 3: set ts[2].x 5
// expect whole: 0 1 4 19
// expect halves: 0 8 20 50
// expect low: 0 10 23 36
// expect high: 0 10 17 24
