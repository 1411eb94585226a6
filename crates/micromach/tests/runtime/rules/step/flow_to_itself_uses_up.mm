// What a pool has passed to itself has left, and cannot leave again in that step.
auto all pool a at 3  auto pool b
a -2-> a  a -3-> b

// expect b: 0 1 1
