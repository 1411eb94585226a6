// Each false assertion is reported, on the first state too, and the game goes on.
auto source s  pool a
s --> a
assert started : a > 0 "nothing yet"
assert small : a < 2 "too much"
assert small : a < 3 "far too much"

// expect a: 0 1 2 3
// expect @failed: started - small small,small
