// Under `ordered`, a node's flows go by where they are written.
auto push pool a at 3  pool second  pool first
a -2-> first  a -2-> second

// policy: ordered
// expect first: 0 2
// expect second: 0 1
