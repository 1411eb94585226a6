// Room that a later phase makes comes too late.
source s  auto all pool a at 3 max 3  auto drain d
s -2-> a  a -2-> d

// expect a: 3 1 2
