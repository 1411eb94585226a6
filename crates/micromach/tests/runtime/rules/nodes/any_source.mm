// An `any source` tops up what has less room than the rate.
auto any source s  pool a max 7  pool b
s -3-> a  s --> b

// expect a: 0 3 6 7 7
// expect b: 0 1 2 3 4
