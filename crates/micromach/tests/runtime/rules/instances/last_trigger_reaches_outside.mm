// A trigger that an ending instance fires still asks a node outside.
Thing(ref alarm) { pool self at 1  auto drain d  self --> d  d .*.> alarm }
source s  pool a  pool things of Thing(s) at 2
s --> a

// expect a: 0 0 1 1
