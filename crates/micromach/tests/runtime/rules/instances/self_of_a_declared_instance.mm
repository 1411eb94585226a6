// A declared instance does not end, and neither does the one around it.
Part { pool self at 1  auto drain d  self --> d }
Thing { Part part }
Part lone  pool things of Thing at 1

// expect lone.self: 1 0 0
// expect things: 1 1 1
