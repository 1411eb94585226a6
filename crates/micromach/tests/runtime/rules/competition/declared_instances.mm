// One declaration goes in every instance before the next declaration goes in any.
Pair(ref stock) { auto pool first  auto pool second  stock --> first  stock --> second }
pool a at 3  Pair x(a)  Pair y(a)

// policy: ordered
// expect x.first: 0 1
// expect y.first: 0 1
// expect x.second: 0 1
// expect y.second: 0 0
