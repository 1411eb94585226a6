// A `start` node is asked in its first step only.
start source s  pool a
s -2-> a

// expect a: 0 2 2
