// Amounts, rates and bounds may lie far beyond binary64.
real pool a at 1e400 max 6e400  auto any source s  s -a-> a
real pool small at 1e-400  auto source t  t -small-> small
real pool hoard at 1e400  real pool heir  user all drain d  user converter c
hoard -2e400-> d  hoard -1e400-> c  c -1e500-> heir

// before 1: fire d => refused: `hoard` lacks 1e400
// before 2: fire c
// expect ~a: 1e400 2e400 4e400 6e400 6e400
// expect ~small: 1e-400 2e-400 4e-400 8e-400
// expect ~hoard: 1e400 1e400 0
// expect ~heir: 0 0 1e500
