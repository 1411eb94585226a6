// Every value but 0 is true, a fraction too.
pool one at 1
let a = one / 3 && -one  let b = if(one / 3, 7, 8)  let c = true + true + false  let d = 0 || 5 * one

// expect a: 1
// expect b: 7
// expect c: 2
// expect d: 1
