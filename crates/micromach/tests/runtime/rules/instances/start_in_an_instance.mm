// A `start` member is asked in its instance's first step.
Thing(ref total) { start source s  s --> total }
pool total  pool things of Thing(total) at 1  source births
births -|2-> things

// expect total: 0 1 1 2 2 3
