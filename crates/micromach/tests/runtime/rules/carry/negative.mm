// A negative expression counts as 0, and does not eat the remainder.
auto source s  pool rate at 1 min -9  pool a
s -carry rate / 2-> a

// before 2: set rate -9
// before 3: set rate 1
// expect a: 0 0 0 1
