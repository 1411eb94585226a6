// `delete` removes a name or label, and the edges that end at it.
auto source s  pool a  pool full max 0
s --> a  s --> full  bonus: s -10-> a
modify
delete full  delete bonus

// expect a: 0 1 2
// expect full: -
