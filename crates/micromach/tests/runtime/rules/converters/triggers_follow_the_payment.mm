// A converter's triggers fire when it pays.
pool ore at 1  auto converter c  pool iron  source s  pool fired
ore --> c  c --> iron  c .*.> s  s --> fired

// expect fired: 0 0 1 1 1
