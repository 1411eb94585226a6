// What arrives cannot leave in the same step, and what has left makes room.
real pool full at 1.5 max 1.5  auto drain d  auto any source s
full -0.5-> d  s -2-> full
real pool first at 2  auto all real pool between  auto real pool last
first -0.5-> between  between -9-> last

// expect ~full: 1.5 1.5 1.5
// expect ~between: 0 0.5 0.5
// expect ~last: 0 0 0.5 1
