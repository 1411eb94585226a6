// `sum` ranges over all instances, and keeps fractions.
Thing { pool xp at 3 }
pool things of Thing at 2  pool bar at 3
let total = sum(things.xp)  let veterans = sum(things.xp > bar)  let halves = sum(things.xp / 2)

// before 1: set things[2].xp 5
// before 2: set things 0
// expect total: 6 8 0
// expect veterans: 0 1 0
// expect halves: 3 4 0
