// Assertions and `end`s are checked after the last wave, not between waves.
user source s  pool a  drain d
s --> a  a --> d  s .*.> d
assert empty : a == 0 "not empty"
end full : a > 0 "full"

// before 1: fire s 2
// expect a: 0 0
// expect @step: 0 1
