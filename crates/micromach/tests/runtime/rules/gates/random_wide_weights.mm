// The weights of a random gate may be beyond binary64.
auto source s  random gate g  pool rare  pool common
s -100-> g  g -1e400-> rare  g -1e500-> common

// expect common: 0 100 200
