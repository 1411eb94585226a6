// An `end` may be true of the first state.
auto source s  pool a
s --> a
end lost : a == 0 "Nothing"

// expect a: 0 0
// expect @end: lost lost
