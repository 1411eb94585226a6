// `a..b` and `n dice` stay within their ends, and `-1..1` starts at -1.
start source s  pool a  pool b  pool c  pool d
s -3..5-> a  s -1 dice-> b  s -10 + -1..1-> c  s -4..4-> d

// expect a: 0 3..5
// expect b: 0 1
// expect c: 0 9..11
// expect d: 0 4
