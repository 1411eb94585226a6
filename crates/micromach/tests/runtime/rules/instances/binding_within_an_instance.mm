// A binding may join two members of the same instance.
Thing { ref own  pool a at 1  let twice = 2 * own }
pool things of Thing at 2
things.a .=.> things.own

// before 1: set things[2].a 4
// expect things[1].twice: 2 2
// expect things[2].twice: 2 8
