// Between steps the game may set a pool's amount, within its bounds.
pool a at 5 min 2 max 9 add 100  auto drain d
a --> d

// before 1: set a 9
// before 2: set a 10 => `a` cannot hold 10: its max is 9
// before 2: set a 1 => `a` cannot hold 1: its min is 2
// before 3: add a -4
// expect a: 105 108 107 102
