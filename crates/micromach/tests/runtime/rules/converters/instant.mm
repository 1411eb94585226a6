// An instant converter pays and delivers in one step.
pool ore at 5  auto instant converter c  pool iron
ore -2-> c  c -3-> iron

// expect ore: 5 3 1 1
// expect iron: 0 3 6 6
