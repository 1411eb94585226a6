// Products bind tighter than sums, sums than comparisons, those than `&&`, and that than `||`.
pool one at 1
let a = one + 2 * 3  let b = one + 2 < 4  let c = one || one && 0  let d = 3 > 2 && one == 1

// expect a: 7
// expect b: 1
// expect c: 1
// expect d: 1
