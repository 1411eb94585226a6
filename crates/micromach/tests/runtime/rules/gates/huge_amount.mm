// A gate's cost does not grow with the amount.
auto source s  gate g  pool a  pool b  pool c max 1e9
s -1e15-> g  g -3-> a  g --> b  g --> c

// expect a: 0 749_999_250_000_000 1_499_999_250_000_000
// expect b: 0 249_999_750_000_000 499_999_750_000_000
// expect c: 0 1_000_000_000 1_000_000_000
