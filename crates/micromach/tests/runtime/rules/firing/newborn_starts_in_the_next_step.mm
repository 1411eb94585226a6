// A `start` member of an instance that a wave makes waits for the next step.
Thing(ref total) { start source s  s --> total }
pool total  pool things of Thing(total)  user source buy
buy --> things  buy .*.> idle  drain idle

// before 1: fire buy
// before 1: get total => 0
// expect total: 0 1 1
