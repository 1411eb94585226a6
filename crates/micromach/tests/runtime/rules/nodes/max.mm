// Flows never take a pool above its `max`.
source s  auto pool a max 7
s -3-> a

// expect a: 0 3 6 7 7
