// A pool that finds itself above its `max` keeps what it has and has no room.
pool size at 5  auto drain d  pool a at 5 max size  auto any source s
size -2-> d  s --> a

// expect size: 5 3 1 0
// expect a: 5 5 5 5
