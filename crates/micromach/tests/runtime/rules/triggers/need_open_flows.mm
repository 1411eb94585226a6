// A closed flow stops a node from firing, whatever its rate.
pool a at 9  auto drain d  source s  pool fired
a --> d  a -0|2-> d  d .*.> s  s --> fired

// expect fired: 0 0 0 1 1 2
