// `all` is what can be taken when the step starts: no bonus, and nothing below `min`.
pool a at 9 min 2 add 100  auto all pool b  auto source s
a -all-> b  s --> a

// expect a: 109 103 103
// expect b: 0 7 8
