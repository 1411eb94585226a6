// A node that triggers itself goes on while its flows are met.
pool a at 5  start all drain d
a -2-> d  d .*.> d

// before 4: add a 5
// expect a: 5 3 1 1 6 6
