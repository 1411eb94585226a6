// A value out of range gives the nearest in range.
pool big at 1e18 add 9e18  let high = big * big  let low = -high  pool sunk add low

// expect big: max
// expect high: max
// expect low: min
// expect sunk: min
