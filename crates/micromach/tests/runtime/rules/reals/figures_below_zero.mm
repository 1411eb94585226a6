// A figure below 0 counts as 0, and must be made up before there is room.
pool limit at 9  real pool a at 3 max (limit + 0.5)  auto drain d  auto any source s
a -1-> d  s -0.75-> a
real pool debt at -1.5  auto drain e  auto source t  debt -9-> e  t -1-> debt

// before 1: set limit 1
// expect ~a: 3 2 1.5 1.25
// expect ~debt: -1.5 -0.5 0.5 1
