// An `all` turn needs the flow of every instance.
Thing { pool coins at 2 }
pool things of Thing at 2  auto all pool tax
things.coins --> tax

// before 1: set things[2].coins 1
// expect tax: 0 2 2
