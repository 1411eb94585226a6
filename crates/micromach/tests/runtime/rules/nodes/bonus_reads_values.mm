// An `add` reads values, with their own bonuses.
pool a at 1 add 2  pool b at 10 add a * 2  let c = a + b

// expect c: 19 19
