// A converter pays in one step and delivers in the next.
pool ore at 5  auto converter c  pool iron
ore -2-> c  c -3-> iron

// expect ore: 5 3 1 1 1
// expect iron: 0 0 3 6 6
