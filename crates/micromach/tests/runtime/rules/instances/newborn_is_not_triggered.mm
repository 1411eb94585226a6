// A trigger asks the instances that there are, not those that begin in that step.
Thing { source s  pool a  s --> a }
pool things of Thing at 1  start source births
births --> things  births .*.> things.s

// expect things[1].a: 0 0 1
// expect things[2].a: - 0 0
