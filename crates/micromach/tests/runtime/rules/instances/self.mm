// An instance ends when a flow takes its `self` to its `min`.
Thing { pool self at 5 min 1  auto drain d  self -2-> d }
pool things of Thing at 1

// expect things: 1 1 0
// expect things[1].self: 5 3 -
