// The greatest amount passes a gate.
start source s  gate g  pool a  pool b
s -2^63 - 1-> g  g --> a  g --> b

// expect a: 0 4_611_686_018_427_387_904
// expect b: 0 4_611_686_018_427_387_903
