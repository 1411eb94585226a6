// What reaches a gate leaves in the same step, whether or not the gate is active.
auto source s  gate g  pool a
s -3-> g  g --> a  a .false.> g

// expect g: 0 0 0
// expect a: 0 3 6
