// An instance pool that would grow past the memory budget has no room, which is reported.
Thing { pool a }
pool things of Thing at 1  auto push pool nest at 9
nest -2-> things

// budget: 3 more things
// expect things: 1 3 4 4
// expect nest: 9 7 6 6
// expect @faults: - - BUDGET BUDGET
