// Flows that move themselves come after the nodes.
pool room max 3  pool a at 9
a -2|2-> room
auto push pool b at 9
b -2|2-> room

// policy: ordered
// expect a: 9 9 8
// expect b: 9 9 7
