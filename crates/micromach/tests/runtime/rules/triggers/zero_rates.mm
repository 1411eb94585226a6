// Flows of rate 0 let an active node fire, but do not stir a passive one.
pool empty  auto drain busy  drain idle  auto source zero
empty -0-> busy  zero -0-> idle
source s  pool a  busy .*.> s  s --> a
source t  pool b  idle .*.> t  t --> b

// expect a: 0 0 1 2
// expect b: 0 0 0 0
