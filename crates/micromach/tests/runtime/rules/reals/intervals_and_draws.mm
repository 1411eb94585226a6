// A real flow may have an interval, and may draw.
real pool a  source s  s -0.5|2-> a
real pool b  auto source t  t -0.25 * (1..1) + 0.5 * chance(1)-> b

// expect ~a: 0 0 0.5 0.5 1
// expect ~b: 0 0.75 1.5
