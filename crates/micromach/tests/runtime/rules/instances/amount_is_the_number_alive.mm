// When fewer are left than flowed out, the amount is the number alive.
Thing { pool self at 1  auto drain d  self --> d }
pool things of Thing at 2  start pool graves  start source births
things -2-> graves  births --> things

// expect things: 2 1 0
// expect graves: 0 2 2
