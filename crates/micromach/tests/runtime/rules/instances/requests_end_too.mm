// An instance's waiting requests end with it, and pass to no other.
Thing(ref total) { pool self at 1  user converter sell  self --> sell  sell -5-> total }
pool total  pool things of Thing(total) at 2

// before 1: activate things[1].sell
// expect things: 2 1 1
// expect total: 0 0 0
