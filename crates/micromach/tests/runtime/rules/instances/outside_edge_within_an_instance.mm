// An edge between two members of one pool stays within each instance.
Thing { pool a  auto pool b }
pool things of Thing at 2
things.a --> things.b

// before 1: set things[2].a 5
// expect things[1].b: 0 0 0
// expect things[2].b: 0 1 2
