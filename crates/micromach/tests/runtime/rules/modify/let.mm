// A later `let` replaces the one of its name.
let rate = 1  auto source s  pool a
s -rate-> a
modify
let rate = 5

// expect a: 0 5
