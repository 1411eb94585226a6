// In an edge to a member, `sum` still ranges over all instances.
Thing { pool a at 1 }
pool things of Thing at 3  auto source s
s -sum(things.a) - things.a-> things.a

// expect things[1].a: 1 3 9
