// `mod` has the sign of its divisor, keeps fractions, and is undefined for 0.
pool a at -7 min -9  pool b at 3 min -9
pool whole  pool halves  pool by_value  auto any source s
s -mod(a, 3)-> whole  s -4 * mod(a / 4, 0.5)-> halves  s -10 + mod(a, b)-> by_value

// before 2: set b -3
// before 3: set b 0
// expect whole: 0 2 4 6
// expect halves: 0 1 2 3
// expect by_value: 0 12 21 21
// expect @faults: - - - UNDEFINED
