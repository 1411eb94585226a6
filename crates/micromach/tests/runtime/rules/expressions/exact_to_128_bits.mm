// Results are exact while their lowest terms fit 128 bits, and binary64 beyond.
pool two at 2
let within = two ^ 126 + 1 - two ^ 126  let beyond = two ^ 127 + 1 - two ^ 127
let reduced = (two ^ 100 + 1) / 3 ^ 60 * (3 ^ 60 / two) * 2 - two ^ 100

// expect within: 1
// expect beyond: 0
// expect reduced: 1
