// An instance lives if its `self` is filled again in the same step.
Thing { pool self at 1  auto drain d  auto source s  self --> d  s --> self }
pool things of Thing at 1

// expect things: 1 1 1
