pool gold
let twice(x) = 2 * x
let a = twice(1, 2)                // expect E011: write `twice(x)`
let b = twcie(1)                   // expect E011: did you mean `twice`?
let c = twice                      // expect E056: is a function
let again(x) = again(x - 1)        // expect E061: calls itself
let unused(x) = x + glod           // expect E012: did you mean `gold`?
let same(x, x) = x                 // expect E014: two parameters
let taxed(x) = x + gold
let rich = gold > 9
D {
  let own(x) = x
  let d = taxed(1)                 // expect E012: reads `gold`, so a definition cannot call it
  let e = rich                     // expect E012: top-level constants
}
let f = own(1)                     // expect E011: no function `own` here
D one
let g = one.price(1)               // expect E011: through a path
let h = mod(1, 2, 3)               // expect E011: too many
let i = [1, 2]                     // expect E001: an index
pool j at (now)                    // expect E025: `now`
