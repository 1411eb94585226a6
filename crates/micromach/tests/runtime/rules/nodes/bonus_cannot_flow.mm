// Only the amount can flow.
pool a at 2 add 10  auto pool b
a -5-> b

// expect a: 12 10 10
// expect b: 0 2 2
