// A pool pulls unless it says `push`: it works its inputs, not its outputs.
pool a at 5  auto pool b at 5  pool c
a -2-> b  b --> c

// expect a: 5 3 1 0
// expect b: 5 7 9 10
// expect c: 0 0 0 0
