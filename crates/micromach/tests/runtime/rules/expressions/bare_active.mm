// In an edge, a bare `active` speaks of its origin.
user drain button  auto source s  pool a
button .!active.> s  s --> a

// before 2: activate button
// expect a: 0 1 1 2
