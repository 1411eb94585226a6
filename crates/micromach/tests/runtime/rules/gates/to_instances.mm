// An edge to a member gives a gate one output for each instance.
Thing { pool got }
pool things of Thing at 3  auto source s  gate g  pool other
s -3-> g  g -2-> things.got  g --> other

// expect things[1].got: 0 2 2 4
// expect things[2].got: 0 1 2 2
// expect things[3].got: 0 0 2 2
// expect other: 0 0 0 1
