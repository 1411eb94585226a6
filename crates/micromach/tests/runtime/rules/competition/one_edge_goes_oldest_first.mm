// Under both policies, the flows of one written edge go together, oldest instance first.
Thing { pool got }
pool things of Thing at 4  auto push pool a at 5
a -2-> things.got

// expect things[2].got: 0 2
// expect things[3].got: 0 1
// expect things[4].got: 0 0
