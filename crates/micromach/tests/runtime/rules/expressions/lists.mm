// A list gives the item at the greatest key that is not above the index, and is undefined below 0.
pool i min -9  pool a  pool b  auto any source s
s -12 * [1 / 3, 0.25, 2][i / 2]-> a  s -[1e30, sqrt(4) * 1e30][i] / 1e30-> b

// before 2: set i 3
// before 3: set i 99
// before 4: set i -1
// expect a: 0 4 7 31 31
// expect b: 0 1 3 5 5
// expect @faults: - - - - UNDEFINED
