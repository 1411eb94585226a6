// An active delay pulls.
pool a at 3  auto delay d by 2  pool b
a -2-> d  d -9-> b

// expect a: 3 1 0
// expect b: 0 0 0 2 3
