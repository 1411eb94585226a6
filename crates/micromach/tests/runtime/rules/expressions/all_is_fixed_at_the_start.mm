// `all` does not shrink when another takes first.
pool a at 9  auto all pool first  auto all pool second
a --> first  a -all-> second

// policy: ordered
// expect a: 9 8 7
// expect second: 0 0 0
