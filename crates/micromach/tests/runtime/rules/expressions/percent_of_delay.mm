// A share of a delay is a share of all that it holds, ripe or not.
auto source s  delay d by 2  auto pool b
s -10-> d  d -50%-> b

// expect d: 0 10 20 20 20
// expect b: 0 0 0 10 20
