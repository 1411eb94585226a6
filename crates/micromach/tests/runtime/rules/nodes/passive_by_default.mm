// A node is passive unless it says otherwise, and a pool starts at 0.
pool a at 5  pool b
a --> b

// expect a: 5 5 5
// expect b: 0 0 0
