// Declared instances inside spawned ones go by the spawned one first.
Taker(ref stock) { auto pool got  stock -2-> got }
Pair(ref stock) { Taker left(stock)  Taker right(stock) }
pool a at 5  pool pairs of Pair(a) at 2

// policy: ordered
// expect pairs[1].right.got: 0 2
// expect pairs[2].left.got: 0 1
// expect pairs[2].right.got: 0 0
