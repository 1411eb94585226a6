// What arrives cannot leave in the same step.
pool a at 1  auto all pool b  auto pool c
a --> b  b --> c

// expect b: 0 1 0
// expect c: 0 0 1
