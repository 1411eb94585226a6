// An `all` node whose rates are 0 fires.
pool empty  user all drain d  source s  pool a
empty -0-> d  d .*.> s  s --> a

// before 1: fire d
// expect a: 0 1
