// 1 added to 1e20 changes nothing, and a pool without a `max` is never full.
real pool a at 1e20  real pool b at 9223372036854775807  auto source s
s --> a  s -1e19-> b

// expect ~a: 100000000000000000000*3
// expect ~b: 9223372036854776000 19223372036854776000 29223372036854776000
