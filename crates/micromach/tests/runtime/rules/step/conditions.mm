// A node is active only if every condition that points to it is true.
auto source clock  pool time  auto source s  pool a
clock --> time  s --> a
time .>=1.> s  time .<3.> s

// expect a: 0 0 1 2 2
