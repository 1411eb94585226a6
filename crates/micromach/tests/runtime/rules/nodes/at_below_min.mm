// A pool may start below its `min`. It gives nothing until it has more.
auto source s  pool a at 1 min 3  auto pool b
s --> a  a -9-> b

// expect a: 1 2 3 4 4
// expect b: 0 0 0 0 1
