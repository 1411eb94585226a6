// An end that acts, but in the other direction, could never move the flow.
auto pool a at 5  auto push pool b
a -|2-> b

// expect b: 0 0 1 1 2
