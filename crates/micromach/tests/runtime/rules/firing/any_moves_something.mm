// An `any` node fires if it moves anything, and is refused if it moves nothing.
pool a at 3  user drain d  user drain idle
a -2-> d  a -0-> idle

// before 1: fire d 5 => refused after 2: `a` lacks 2
// before 1: fire idle => refused: `idle` has nothing to move
// expect a: 3 0
