// A delay is `by` 1 unless it says otherwise, and its outputs move themselves.
start source s  delay d  pool a
s -5-> d  d -2-> a

// expect d: 0 5 3 1 0
// expect a: 0 0 2 4 5
