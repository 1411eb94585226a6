// An edge to a member stands for one edge for each instance, and reads that instance.
Thing(ref rank) { pool level at (rank + 1)  pool xp }
pool things of Thing(things) at 1  auto source s
s -10 * things.level-> things.xp

// before 1: spawn things
// expect things[1].xp: 0 10 20
// expect things[2].xp: - 20 40
