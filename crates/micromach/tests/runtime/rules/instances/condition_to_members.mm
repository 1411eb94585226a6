// A condition to a member is judged in each instance.
Thing { auto source s  pool a  s --> a }
pool things of Thing at 2  pool limit at 2
limit .>things.a.> things.s

// before 1: set things[1].a 1
// expect things[1].a: 0 2 2
// expect things[2].a: 0 1 2 2
