// Division by zero closes the flow, and is reported.
pool n at 2  auto drain d  auto source s  pool a
n --> d  s -1 + 6 / n-> a

// expect a: 0 4 11 11
// expect @faults: - - - UNDEFINED
