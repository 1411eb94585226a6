// Those that end by `self` go first; the outflow then ends the oldest of the rest.
Thing { pool self at 9  auto drain d  self --> d }
pool things of Thing at 3  start drain deaths
things --> deaths

// before 1: set things[1].self 1
// expect things: 3 1
// expect things[3].self: 9 8
