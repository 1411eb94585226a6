// `carry` keeps the fraction that would be cut off.
auto source s  pool a
s -carry 0.4-> a

// expect a: 0 0 0 1 1 2 2
