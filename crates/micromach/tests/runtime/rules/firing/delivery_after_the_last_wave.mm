// A delivery that the 64th wave pays for comes in the next step.
user source s  pool count max 64  converter c  pool a
s --> count  s --> c  c --> a  s .*.> s

// before 1: fire s
// before 1: get a => 63
// expect a: 0 64 64
