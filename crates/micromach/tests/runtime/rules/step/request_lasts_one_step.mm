// A request lasts one step whether or not it is used.
auto source clock  pool time  user source s  start source t  pool a
clock --> time  s --> a  t --> a  time .>0.> s  time .>0.> t

// before 1: activate s
// expect a: 0 0 0 0
