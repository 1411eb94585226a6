// Instance pools and declared instances of one definition go in the order of their declarations.
Taker(ref stock) { auto pool got  stock -2-> got }
pool a at 7  pool early of Taker(a) at 2  Taker middle(a)  pool late of Taker(a) at 2

// policy: ordered
// expect early[2].got: 0 2
// expect middle.got: 0 2
// expect late[1].got: 0 1
// expect late[2].got: 0 0
