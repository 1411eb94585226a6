// An instance whose `self` is empty lives until something flows from it.
Thing { pool self  auto drain d  self --> d }
pool things of Thing at 1

// before 3: set things[1].self 1
// expect things: 1 1 1 0
