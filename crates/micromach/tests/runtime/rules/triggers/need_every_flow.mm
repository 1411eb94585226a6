// A node fires only if each of its worked flows carried its rate.
pool a at 5  auto drain d  source s  pool fired
a -2-> d  d .*.> s  s --> fired

// expect a: 5 3 1 0 0
// expect fired: 0 0 1 2 2 2
