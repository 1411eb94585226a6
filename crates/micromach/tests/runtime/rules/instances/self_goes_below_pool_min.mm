// Instances end by `self` whatever their pool's `min`.
Thing { pool self at 1  auto drain d  self --> d }
pool things of Thing at 2 min 2

// expect things: 2 0
