// A random gate's cost does not grow with the amount.
start source s  random gate g  pool a  pool b  pool c max 5
s -1e15-> g  g -3-> a  g --> b  g -50-> c
let total = a + b + c

// expect a: 0 749_999_900_000_000..750_000_100_000_000
// expect total: 0 1_000_000_000_000_000
