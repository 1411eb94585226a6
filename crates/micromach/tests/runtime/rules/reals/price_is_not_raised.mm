// A real price between 0 and 1 stays as it is.
real pool gold at 0.75  pool ore  auto instant converter buy
gold -0.25-> buy  buy --> ore

// expect ~gold: 0.75 0.5 0.25 0 0
// expect ore: 0 1 2 3 3
