// A gate's weights are cut to whole numbers.
auto source s  gate g  pool a  pool b
s -6-> g  g -0.9-> a  g -1.9-> b

// expect a: 0 0
// expect b: 0 6
