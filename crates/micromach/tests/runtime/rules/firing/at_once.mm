// A firing answers at once, any number of times, and the step's number stays.
user source s  pool a  auto source clock  pool time
s -2-> a  clock --> time

// before 1: fire s 3
// before 1: get a => 6
// before 1: get time => 0
// expect a: 0 6 6
// expect @step: 0 1 2
