// A rate of 0 is met by carrying nothing, even with no stock and no room.
pool empty  pool a at 5  auto all drain d  empty -0-> d  a --> d
auto source s  pool full max 0  pool b  s -0-> full  s --> b

// expect a: 5 4 3
// expect b: 0 1 2
