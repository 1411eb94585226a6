// A node whose turn has no flows is not refused.
gate g  user pool button  source s  pool a  user drain bare
g --> button  bare .*.> s  s --> a

// before 1: fire button
// before 1: fire bare 2
// expect a: 0 2
