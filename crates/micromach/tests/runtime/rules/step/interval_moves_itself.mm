// A flow with an interval above 1 moves itself if neither end could ever move it.
pool a at 5  pool b  pool c
a -2|2-> b  a -2|1-> c

// expect b: 0 0 2 2 4 4 5
// expect c: 0 0 0 0 0 0 0
