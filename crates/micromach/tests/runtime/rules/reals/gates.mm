// Gates take and hand on whole numbers, and share the room that the turns have left.
real pool mine at 7.5  auto gate g  real pool small at 0.5 max 3  real pool large  auto drain d
mine -6-> g  g -4-> small  g -1-> large  small -0.5-> d

// expect ~mine: 7.5 1.5 0.5
// expect ~small: 0.5 3 2.5
// expect ~large: 0 3 4
