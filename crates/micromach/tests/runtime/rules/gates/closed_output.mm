// A closed output, or one of negative weight, is passed over.
auto source s  gate g  pool a  pool b  pool c
s -2-> g  g -|2-> a  g -(-3)-> b  g --> c

// expect a: 0 0 1 1 2
// expect b: 0 0 0 0 0
// expect c: 0 2 3 5 6
