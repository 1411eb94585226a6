// The new amount follows the order of the flows, whatever the lots: all that left, and then all that arrived.
real pool a max 1e30  real pool b max 1e30  real pool c at 1e16
auto any source x  auto any source y  auto any source z  auto drain d
z -1-> a  y -1-> a  x -1e16-> a
z -1e16-> b  y -1-> b  x -1-> b
x -1-> c  c -5e15-> d

// expect ~a: 0 10000000000000002
// expect ~b: 0 10000000000000000
// expect ~c: 10000000000000000 5000000000000001
