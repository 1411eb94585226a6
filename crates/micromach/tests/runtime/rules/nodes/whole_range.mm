// A pool can go from the greatest amount to the least.
pool a at (2^63 - 1) min (-(2^63))  auto drain d
a -2^63 - 1-> d

// expect a: max 0 min+1 min min
