// A flow between a real pool and a whole one carries whole numbers, and the figures count as cut.
real pool a at 3.5  auto pool whole  a -2.9-> whole
pool stock at 9  auto real pool b at 0.25 max 3  stock -5-> b
real pool nearly at 2.9999999999999996  auto all pool rounded  nearly -3-> rounded

// expect ~a: 3.5 1.5 0.5 0.5
// expect whole: 0 2 3 3
// expect ~b: 0.25 2.25 2.25
// expect stock: 9 7 7
// expect ~nearly: 2.9999999999999996 0
// expect rounded: 0 3
