// Division by zero gives 0, and is reported when it is used.
pool n at 2  auto drain d  auto source s  pool a
n --> d  s -1 + 6 / n-> a

// expect a: 0 4 11 12
// expect @faults: - - - UNDEFINED
