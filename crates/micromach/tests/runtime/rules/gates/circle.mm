// A gate remembers which output it is at, and how much it has given to it.
auto source s  gate g  pool a  pool b
s -2-> g  g -3-> a  g -2-> b

// expect a: 0 2 3 4 6 6
// expect b: 0 0 1 2 2 4
