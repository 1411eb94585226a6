// Under `ordered`, nodes go by where they are declared, not by where their flows are.
pool a at 3  auto pool first  auto pool second
a -2-> second  a -2-> first

// policy: ordered
// expect first: 0 2
// expect second: 0 1
