// An argument that is not a path is a `let`: it follows the state and keeps its fraction.
Thing(ref x) { let twice = 2 * x }
auto source s  pool n  Thing t(n / 2)
s --> n

// expect t.twice: 0 1 2 3
