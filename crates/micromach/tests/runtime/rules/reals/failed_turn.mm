// An `all` turn that fails leaves the figures just as they were.
real pool a at 0.3  pool empty  auto all drain d
a -0.30000000000000004-> d  empty --> d
auto real pool rest  a -9-> rest

// expect ~a: 0.3 0
// expect ~rest: 0 0.3
