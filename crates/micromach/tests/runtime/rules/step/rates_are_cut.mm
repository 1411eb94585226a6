// A rate is cut to a whole number, and below zero is 0.
auto source s  pool a  pool b at 5  pool c
s -2.9-> a  s -1 - b-> b  s -0.9-> c

// expect a: 0 2 4
// expect b: 5 5 5
// expect c: 0 0 0
