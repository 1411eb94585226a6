// An `any` node takes what there is under a rate out of range, and does not fire.
pool a at 5  auto pool b  source s  pool fired
a -1e30-> b  b .*.> s  s --> fired

// expect b: 0 5
// expect fired: 0 0 0
// expect @faults: - OVERFLOW ?
