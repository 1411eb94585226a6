// An active gate pulls.
pool a at 5  auto gate g  pool b
a -2-> g  g --> b

// expect b: 0 2 4 5
