// A random gate's weights keep their fractions.
auto source s  random gate g  pool a  pool b
s -10_000-> g  g -0.1-> a  g -0.3-> b
let both = a + b

// expect a: 0 2300..2700
// expect both: 0 10_000
