// A random gate with no outputs discards.
auto source s  random gate g
s -5-> g

// expect g: 0 0 0
