// An output without room is passed over.
auto source s  gate g  pool a max 3  pool b
s -4-> g  g -2-> a  g -2-> b

// expect a: 0 2 3 3
// expect b: 0 2 5 9
