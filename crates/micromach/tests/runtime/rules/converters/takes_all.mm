// A converter takes all its inputs or none.
pool ore at 9  pool wood at 1  auto converter c  pool iron
ore -2-> c  wood --> c  c --> iron

// expect ore: 9 7 7 7
// expect iron: 0 0 1 1
