// A rate out of range is never met.
pool full at (2^63 - 1)  auto all drain d  source s  pool fired
full -full + 1-> d  d .*.> s  s --> fired

// expect full: max max max
// expect fired: 0 0 0
// expect @faults: - OVERFLOW OVERFLOW
