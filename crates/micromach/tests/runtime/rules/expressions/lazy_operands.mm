// `if`, `&&` and `||` skip operands that they do not need, so no fault is reported.
pool zero  auto source s  pool a
s -if(zero, 1 / zero, 1) + (zero && 1 / zero) + (!zero || ln(zero))-> a

// expect a: 0 2 4
