// What a flow carried in both its ends' turns counts together.
auto push pool a at 3  auto pool b at 2 max 3  auto drain d  source s  pool fired
a -2-> b  b -2-> d  b .*.> s  s --> fired

// policy: ordered
// expect a: 3 0 0
// expect b: 2 3 1
// expect fired: 0 0 1 1
