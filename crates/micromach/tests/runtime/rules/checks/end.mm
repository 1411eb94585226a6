// While an `end` is true, a step does nothing and the step's number stays.
auto source s  pool a
s --> a
end won : a >= 2 "You win"

// expect a: 0 1 2 2 2
// expect @step: 0 1 2 2 2
// expect @end: - - won won won
