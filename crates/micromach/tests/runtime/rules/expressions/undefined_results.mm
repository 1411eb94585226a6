// Other undefined results give 0 too.
pool zero
let a = 1 + sqrt(zero - 1)  let b = 1 + ln(zero)  let c = 1 + zero ^ -1  let d = 1 + (zero - 8) ^ 0.5
auto source s  pool paid  s -a * b * c * d-> paid

// expect a: 1 1
// expect b: 1 1
// expect c: 1 1
// expect d: 1 1
// expect paid: 0 0
// expect @faults: ? UNDEFINED
