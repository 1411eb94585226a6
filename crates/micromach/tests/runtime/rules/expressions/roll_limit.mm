// `roll` throws at most 10,000 dice, and reports more.
auto source s  pool n at 10_000  pool a
s --> n  s -roll(n, 1)-> a

// expect a: 0 10_000 20_000
// expect @faults: - - DICE
