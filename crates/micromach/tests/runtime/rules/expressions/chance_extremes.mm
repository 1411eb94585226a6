// `chance` of 1 or more is always 1, and of 0 or less always 0.
auto source s  pool one at 1  pool a  pool b
s -chance(one) + chance(3 * one)-> a  s -chance(one - 1) + chance(-one)-> b

// expect a: 0 2 4 6
// expect b: 0 0 0 0
