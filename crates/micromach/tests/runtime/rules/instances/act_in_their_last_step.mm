// An instance acts in the step in which it ends.
Thing(ref total) { auto source s  s --> total }
pool total  pool things of Thing(total) at 2  auto drain deaths
things --> deaths

// expect total: 0 2 3 3
