// `min` and `max` bound only the amount.
source s  auto pool a max 3 add 10
pool b at 3 min 1 add -10  auto drain d
s -2-> a  b --> d

// expect a: 10 12 13 13
// expect b: -7 -8 -9 -9
