// Each step's arrivals ripen in their own time.
auto source s  pool n at 1  delay d by 2  pool a
s --> n  s -n-> d  d -all-> a

// expect d: 0 1 3 5 7
// expect a: 0 0 0 1 3
