// `all` of a delay is what is ripe.
auto source s  delay d by 2  auto all pool b
s -3-> d  d -all-> b

// expect b: 0 0 0 3 6
