// `any` carries what it can, and leaves the very `min` or `max`.
real pool a at 1.1 min 0.1  auto drain d  a -7-> d
real pool b at 0.7 max 2.9  auto any source s  s -7-> b

// expect ~a: 1.1 0.1 0.1
// expect ~b: 0.7 2.9 2.9
