// Whatever is computed from a binary64 is one too.
pool one at 1
let real = sqrt(one) * 0.29 * 100  let exact = one * 0.29 * 100

// expect real: 28
// expect exact: 29
