// `x%` is x/100, unless it is the whole rate.
pool a at 1000  auto pool b  let c = 250% * 2
a -50% * 10-> b

// expect b: 0 5 10
// expect c: 5
