// Instances that one call makes all read the state before that call.
Thing(ref count) { pool rank at count }
pool things of Thing(things) at 1

// before 1: set things 3
// before 1: spawn things
// expect things[3].rank: - 1
// expect things[4].rank: - 3
