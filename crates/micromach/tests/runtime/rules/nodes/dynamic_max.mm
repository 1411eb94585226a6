// `max` may be any expression. It is read on the state at the start of the step.
auto source s  pool size at 2  auto pool a max (size * 1.5)  source t
s --> size  t -9-> a

// expect size: 2 3 4 5
// expect a: 0 3 4 6
