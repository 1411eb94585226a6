// Each instance has a remainder of its own.
Thing { pool a }
pool things of Thing at 1  start source births  auto any source s
births --> things  s -carry 0.5-> things.a

// expect things[1].a: 0 0 1 1 2
// expect things[2].a: - 0 0 1 1
