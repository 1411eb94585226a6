// A source pushes all or nothing, so it stalls short of a `max`.
auto source s  pool a max 7  pool b
s -3-> a  s --> b

// expect a: 0 3 6 6
// expect b: 0 1 2 2
