// Declared instances go in the order of their declarations, outermost first.
Taker(ref stock) { auto pool got  stock -2-> got }
Pair(ref stock) { Taker left(stock)  Taker right(stock) }
pool a at 5  Pair x(a)  Pair y(a)

// policy: ordered
// expect x.right.got: 0 2
// expect y.left.got: 0 1
// expect y.right.got: 0 0
