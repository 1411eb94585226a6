// The flows of an `all` turn draw on the same stock and the same room.
pool a at 3  auto all pool b  a -2-> b  a -2-> b
auto source s  pool c max 3  s -2-> c  s -2-> c

// expect a: 3 3
// expect c: 0 0
