// Rivals for a real amount go in order, and the last gets what is left.
real pool gold at 1.25  pool ts of T(gold) at 3
T(ref gold) { auto real pool purse  gold -0.5-> purse }

// policy: ordered
// expect ~gold: 1.25 0
// expect ~ts[2].purse: 0 0.5
// expect ~ts[3].purse: 0 0.25
