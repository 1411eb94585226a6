// Conditions read the state at the start of the step.
pool a at 1  auto all drain early  auto source late  pool b
a --> early  late --> b  a .>0.> late

// expect b: 0 1 1
