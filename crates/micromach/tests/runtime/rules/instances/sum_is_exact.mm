// A sum is exact beyond 64 bits.
Thing { pool a at (2^63 - 1) }
pool things of Thing at 4
let mean = sum(things.a) / 4 - 1

// expect mean: max-1
