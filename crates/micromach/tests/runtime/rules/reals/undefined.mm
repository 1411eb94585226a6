// An undefined rate closes a real flow, and an undefined `max` is 0.
pool zero  real pool a  real pool b  real pool c max (1.5 / zero)
auto source s  s -0.5 / zero-> a  s -0.5-> b  auto any source t  t -1-> c

// before 2: set zero 1
// expect ~a: 0 0 0.5
// expect ~b: 0 0 0.5
// expect ~c: 0 0 1
// expect @faults: - UNDEFINED -
