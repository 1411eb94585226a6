// A new instance's real `at` is not cut, and is held to its `max`.
real pool wave at 0.5  auto source s  s -1-> wave  s --> ts  pool ts of T(wave)
T(ref wave) { real pool size at 0.25  real pool health at (wave * 1e400) max (size * 4e400) }

// expect ~ts[1].health: - 5e399 5e399
// expect ~ts[2].health: - - 1e400
