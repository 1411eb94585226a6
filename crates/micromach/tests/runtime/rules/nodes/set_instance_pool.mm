// An instance pool that is set ends its oldest instances, or begins new ones, at once.
Thing { auto source s  pool age  s --> age }
pool things of Thing at 3

// before 2: set things 1
// before 2: get things[3].age => 1
// before 3: set things 2
// before 3: get things[4].age => 0
// expect things: 3 3 1 2
// expect things[2].age: 0 1 - -
// expect things[3].age: 0 1 2 3
// expect things[4].age: - - - 1
