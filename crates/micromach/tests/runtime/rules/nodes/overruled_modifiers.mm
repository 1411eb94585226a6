// A modifier that the kind overrules is ignored.
auto pull source s  pool a
pool b at 5  auto push drain d
pool c at 3  auto any converter k  pool e
s --> a  b --> d  c -2-> k  k --> e

// expect a: 0 1 2 3
// expect b: 5 4 3 2
// expect c: 3 1 1 1
// expect e: 0 0 1 1
