// `roll(n, sides)` is the sum of n dice.
auto source s  pool n  pool a  pool b
s --> n  s -roll(n, 1)-> a  s -roll(2, 6)-> b

// expect a: 0 0 1 3 6
// expect b: 0 2..12 4..24
