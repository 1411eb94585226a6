// Each wave asks those that the wave before triggered, and may move what that one brought.
user source s  pool a  pool b  pool c
s --> a  a --> b  b --> c  s .*.> b  b .*.> c

// before 1: fire s
// before 1: get c => 1
// expect c: 0 1 1
