// A flow that both ends work adds to its remainder once a step.
auto source s  auto pool a
s -carry 0.5-> a

// expect a: 0 0 2 2 4
