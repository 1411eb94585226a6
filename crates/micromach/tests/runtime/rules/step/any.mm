// Under `any`, each flow carries what it can.
pool a at 3  pool b at 9  auto pool c
a -2-> c  b -2-> c

// expect a: 3 1 0 0
// expect c: 0 4 7 9
