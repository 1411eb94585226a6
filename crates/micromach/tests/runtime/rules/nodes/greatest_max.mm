// A flow cut short by a written `max` is not reported, however great that is.
source s  auto pool a at 9_223_372_036_854_775_800 max 9_223_372_036_854_775_807
s -5-> a

// expect a: max-7 max-2 max max
