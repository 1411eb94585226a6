auto source s  pool a
s -1|0-> a   // expect E009: whole number above 0
s -1|1.5-> a // expect E009: whole number above 0
s -1|a-> a   // expect E025: an interval must be constant
s -1|7 / 2-> a // expect E009: but is 3.5
auto action b every 1 - 1 {} // expect E009: `every` must be
