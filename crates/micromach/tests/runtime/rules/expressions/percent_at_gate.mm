// From a gate, `x%` is the weight x.
auto source s  gate g  pool a  pool b
s -50-> g  g -70%-> a  g -30%-> b

// expect a: 0 50 70 120
// expect b: 0 0 30 30
