// An assertion that a firing makes false is reported at once.
user source s  pool a  auto drain d
s --> a  a --> d
assert empty : a == 0 "not empty"

// before 1: fire s
// expect @failed: - empty -
