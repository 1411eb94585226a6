// Rates read the state at the start of the step.
pool a at 4  auto all drain early  auto source late  pool b
a -3-> early  late -a-> b

// expect b: 0 4 5 6
