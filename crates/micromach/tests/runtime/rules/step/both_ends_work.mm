// A flow that both its ends work is moved in both their turns.
auto push pool a at 7  auto pool b
a -2-> b

// expect b: 0 4 7
