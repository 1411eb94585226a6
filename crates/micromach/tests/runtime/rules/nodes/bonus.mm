// A value is the amount plus the whole part of `add`.
auto source s  pool a  pool b at 10 add a / 2  pool c at 10 add -a / 2
s --> a

// expect b: 10 10 11 11 12
// expect c: 10 10 9 9 8
