// An instant converter fires only if its outputs are met too.
auto instant converter c  pool iron max 2  source s  pool fired
c --> iron  c .*.> s  s --> fired

// expect fired: 0 0 1 2 2 2
