// A flow whose rate is 0 has carried it, even in an `all` turn that fails.
pool empty  pool a at 9  auto all pool b
a -carry 0.5-> b  empty --> b

// before 3: set empty 9
// expect a: 9 9 9 8 8 7
