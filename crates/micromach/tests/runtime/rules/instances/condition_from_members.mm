// A condition from a member must hold in every instance, as it does when there are none.
Thing { pool ready }
pool things of Thing at 2  auto source s  pool a
things.ready .>0.> s  s --> a

// before 2: set things[1].ready 1
// before 3: set things[2].ready 1
// before 4: set things 0
// expect a: 0 0 0 1 2
