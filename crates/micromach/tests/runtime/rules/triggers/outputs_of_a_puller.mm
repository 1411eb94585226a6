// A puller does not fire for what leaves it.
pool a at 5  auto drain d  source s  pool fired
a --> d  a .*.> s  s --> fired

// expect fired: 0 0 0
