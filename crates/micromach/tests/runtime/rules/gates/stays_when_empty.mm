// A gate that runs empty stays at an output whose weight is not reached, even a full one.
auto source s  gate g  pool a max 1  pool b
s --> g  g -3-> a  g -3-> b

// before 2: set a 0
// expect a: 0 1 1 1
// expect b: 0 0 0 1
