// A firing is refused if a condition is false, and the game is told which.
user source s  pool a
s --> a  a .>=0.> s  a .<2.> s

// before 1: fire s 5 => refused after 2: the condition `a<2` is false
// expect a: 0 2
