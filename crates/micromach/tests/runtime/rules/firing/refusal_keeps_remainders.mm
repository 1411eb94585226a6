// A refused firing changes no remainder.
pool empty  pool a at 9  user all pool b
a -carry 0.5-> b  empty --> b

// before 1: fire b => refused: `empty` lacks 1
// before 1: set empty 9
// before 1: fire b
// expect a: 9 9
