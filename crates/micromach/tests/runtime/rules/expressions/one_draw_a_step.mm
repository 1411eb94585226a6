// A flow's expression is evaluated once a step, though both its ends move it.
auto source s  auto pool a
s -1..1000-> a
assert even : a == 2 * floor(a / 2) "each draw arrives twice"

// expect a: 0 2..2000 ?*8
