// Being asked twice counts once.
auto drain x  auto drain y  auto source s  pool a
x .*.> s  y .*.> s  s --> a

// expect a: 0 1 2 3
