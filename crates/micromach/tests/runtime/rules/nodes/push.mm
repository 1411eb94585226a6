// A pusher works its outputs, not its inputs.
pool a at 5  auto push pool b at 5  pool c
a --> b  b -2-> c

// expect a: 5 5 5 5
// expect c: 0 2 4 5
