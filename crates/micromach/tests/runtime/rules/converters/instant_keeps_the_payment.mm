// An instant converter does nothing if an output has no room.
pool ore at 9  auto instant converter c  pool iron max 3
ore --> c  c -2-> iron

// expect ore: 9 8 8
// expect iron: 0 2 2
