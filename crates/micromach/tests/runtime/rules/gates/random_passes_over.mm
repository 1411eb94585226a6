// A random gate sends only to open outputs that have weight and room.
auto source s  random gate g  pool closed  pool weightless  pool small max 2  pool rest
s -1000-> g  g -|9-> closed  g -0-> weightless  g -9-> small  g --> rest

// expect closed: 0 0 0
// expect weightless: 0 0 0
// expect small: 0 2 2
// expect rest: 0 998 1998
