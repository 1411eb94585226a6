// A false condition does not stop others from moving a node's flows.
auto source s  auto pool a
s --> a  a .false.> a

// expect a: 0 1 2
