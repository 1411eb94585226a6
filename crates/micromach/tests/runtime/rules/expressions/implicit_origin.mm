// Nothing, left of `*`, `/` or a comparison in an edge, is the origin's value.
pool a at 16  auto pool half  a -/2-> half
pool b at 10 add 10  auto pool tenth  b -*0.1-> tenth
pool c at 3  auto pool spare  c - >=2 -> spare

// expect half: 0 8 12 14
// expect tenth: 0 2 3 4
// expect spare: 0 1 2 2
