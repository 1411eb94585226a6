table items = "items.csv"
pool p
for i in 1..p { pool a[i] }            // expect E025: a loop's bounds must be constant
for i in items if p { pool b[i] }      // expect E025: a loop's condition
for i in 1..cuont { pool c[i] }        // expect E012: did you mean `count`?
let count = 2
for i in 1..1 / 0 {}                   // expect E026: undefined
for i in p {}                          // expect E059: is not a table
for i in 1..2 { pool d }               // expect E014: more than one turn
for i in 1..e[1] { let e[i] = 1 }      // expect E024: its own declaration
D(ref n) { for i in 1..n {} }          // expect E025: no `ref`
let fine = a[1] + b.ore + c[2]
for i in items { pool stock[i] }
let f = stock.swrod                    // expect E012: did you mean `stock.sword`?
let g = stock                          // expect E016: such as `stock.ore`
let h = stock[p]                       // expect E025: a subscript must be constant
let j = stock[ore]                     // expect E012: write `"ore"`
let k = stock[0.5]                     // expect E057: a word or a whole number
action l(n in 1..3) { reset stock[n] } // expect E057: a constant, a choice
Tower { out pool xp }  pool towers of Tower
let m = towers[3].xp                   // expect E057: cannot name a single instance
pool cell[1]
pool cell                              // expect E058: is a family
pool grid[1][2]
pool grid[1]                           // expect E058: `grid[1]` is a family
auto source s  feed[1]: s --> p
feed: s --> p                          // expect E058: `feed`
pool p.x                               // expect E001: a declared name has no dots
