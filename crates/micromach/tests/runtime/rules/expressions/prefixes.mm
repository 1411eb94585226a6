// `~` and `-` negate. Prefixes bind looser than `^` and tighter than `*`; `%` binds tightest.
pool two at 2
let a = -two ^ 2  let b = ~two * 3  let c = !two + 1  let d = two ^ -1 * 10  let e = two ^ 300%  let f = !!two

// expect a: -4
// expect b: -6
// expect c: 1
// expect d: 5
// expect e: 8
// expect f: 1
