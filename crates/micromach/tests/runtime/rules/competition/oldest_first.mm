// Spawned instances go oldest first.
Taker(ref stock) { auto pool got  stock -2-> got }
pool a at 3  pool takers of Taker(a) at 3

// policy: ordered
// expect takers[1].got: 0 2
// expect takers[2].got: 0 1
// expect takers[3].got: 0 0
