// After 64 waves, the nodes still triggered wait for the next step.
user source s  pool a
s --> a  s .*.> s

// before 1: fire s
// before 1: get a => 64
// expect a: 0 65 66
