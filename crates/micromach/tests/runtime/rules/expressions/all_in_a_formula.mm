// `all` may be part of a rate.
pool a at 21 min 5  auto pool b
a -all / 2-> b

// expect b: 0 8 12 14
