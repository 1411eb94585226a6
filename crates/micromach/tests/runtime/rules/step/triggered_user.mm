// A trigger asks a `user` or `start` node like any other.
start drain x  user source s  start source t  pool a  pool b
x .*.> s  x .*.> t  s --> a  t --> b

// expect a: 0 0 1 1
// expect b: 0 1 2 2
