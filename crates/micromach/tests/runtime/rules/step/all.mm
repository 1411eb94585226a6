// Under `all`, nothing moves if one flow carries less than its rate.
pool a at 3  pool b at 9  auto all pool c
b -2-> c  a -2-> c

// expect b: 9 7 7
// expect c: 0 4 4
