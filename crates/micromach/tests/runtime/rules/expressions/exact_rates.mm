// Arithmetic is exact, and only the result is cut.
pool hundred at 100  pool seven at 7  auto source s  pool a  pool b  pool c
s -0.29 * hundred-> a  s -seven / 2 * 2-> b  s -seven / 3 + seven / 3 + seven / 3-> c

// expect a: 0 29
// expect b: 0 7
// expect c: 0 7
