// A figure that equals the rate is enough for it, and the amount is then the very `min` or `max`.
real pool a at 0.3  auto all drain d  a -0.1-> d
real pool b max 0.3  auto all source s  s -0.1-> b
real pool c at 0.30000000000000004  auto all drain e  c -0.3-> e

// expect ~a: 0.3 0.19999999999999998 0.09999999999999998 0 0
// expect ~b: 0 0.1 0.2 0.3 0.3
// expect ~c: 0.30000000000000004 0
