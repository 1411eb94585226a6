// Whatever is computed from an inexact number is one too, until it is rounded.
pool one at 1
let real = sqrt(one) + 1e17 - 1e17  let exact = one + 1e17 - 1e17  let rounded = floor(sqrt(one)) + 1e17 - 1e17

// expect real: 0
// expect exact: 1
// expect rounded: 1
