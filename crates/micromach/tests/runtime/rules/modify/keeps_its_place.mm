// What replaces keeps the place in the text of what it replaces.
pool a at 3  pool first  auto pool second  a -2-> first  a -2-> second
auto push pool b at 3  pool x  pool y  early: b --> x  b -2-> y
modify
auto pool first  early: b -2-> x

// policy: ordered
// expect first: 0 2
// expect x: 0 2
