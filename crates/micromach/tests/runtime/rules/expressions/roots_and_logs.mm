// `sqrt`, `ln` and fractional powers are inexact, and equal within rounding.
pool two at 2
let root = sqrt(two) * 1e6  let log = ln(two) * 1e6  let power = (two * 8) ^ 0.5  let inexact = sqrt(two) * sqrt(two) == 2

// expect root: 1_414_213
// expect log: 693_147
// expect power: 4
// expect inexact: 1
