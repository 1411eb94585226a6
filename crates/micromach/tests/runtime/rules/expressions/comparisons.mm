// Comparisons give 1 or 0.
auto source s  pool n
s --> n
let below = n < 1  let up_to = n <= 1  let above = n > 1  let from_one = n >= 1  let same = n == 1  let other = n != 1

// expect below: 1 0 0
// expect up_to: 1 1 0
// expect above: 0 0 1
// expect from_one: 0 1 1
// expect same: 0 1 0
// expect other: 1 0 1
