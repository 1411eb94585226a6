// An output that was partly served, and whose weight has shrunk, does not count towards a jam.
auto source s  gate g  pool weight at 5  pool a
s -3-> g  g -weight-> a

// before 2: set weight 2
// expect g: 0 0 0
// expect a: 0 3 6
