// Setting `self` to its `min` is no flow, and ends nothing.
Thing { pool self at 3 }
pool things of Thing at 1

// before 1: set things[1].self 0
// expect things: 1 1 1
