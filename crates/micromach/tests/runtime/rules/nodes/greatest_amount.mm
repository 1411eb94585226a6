// A node without `max` is full at the greatest amount, and a flow cut short by that is reported.
source s  auto pool a at 9_223_372_036_854_775_800
s -5-> a

// expect a: max-7 max-2 max max
// expect @faults: - - OVERFLOW OVERFLOW
