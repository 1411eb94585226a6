// A puller's turn leaves out a flow from a gate.
gate g  pool a at 5  auto all pool b
g -9-> b  a --> b

// expect b: 0 1 2
