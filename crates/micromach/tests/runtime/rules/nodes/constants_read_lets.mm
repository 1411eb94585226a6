// `at`, `min` and `by` may read constant `let`s, and are cut to whole numbers.
let base = 2.5  let twice = 2 * base
pool a at (twice + 0.9) min base  auto delay d by base  auto pool b
a -9-> d  d -9-> b

// expect a: 5 2 2 2
// expect b: 0 0 0 3
