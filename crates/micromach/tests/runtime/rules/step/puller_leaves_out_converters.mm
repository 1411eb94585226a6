// A puller's turn leaves out a flow from a converter, so that does not fail it.
converter c  pool a at 5  auto all pool b
c -9-> b  a --> b

// expect b: 0 1 2
