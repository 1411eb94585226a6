// A node whose condition is false still fires if others move its flows.
auto source feed  auto pool a  source s  pool fired
feed --> a  a .false.> a  a .*.> s  s --> fired

// expect fired: 0 0 1 2
