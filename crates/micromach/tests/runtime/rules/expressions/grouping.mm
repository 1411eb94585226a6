// Operators group to the left, but `^` to the right.
pool two at 2
let a = 10 - two - 3  let b = 24 / two / 3  let c = two ^ 3 ^ 2  let d = 3 > two > 1

// expect a: 5
// expect b: 4
// expect c: 512
// expect d: 0
