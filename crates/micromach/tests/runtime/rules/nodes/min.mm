// Flows never take a pool below its `min`.
pool a at 7 min 2  auto drain d
a -3-> d

// expect a: 7 4 2 2
