pool a = 5          // expect E001: write `at 5`
pool b max a * 2    // expect E001: write `max (…)`
pool c at abs(3)    // expect E001: needs brackets
let d = (a + b      // expect E001: expected `)` after `b`
assert e : a > 0    // expect E001: a message in quotes
assert a > 0 "no"   // expect E001: `:` between the name and the test
a --> b --> c       // expect E001: cannot be chained
a .>3 b             // expect E001: `.>` to end the condition
price = 5           // expect E001: write `let price = …`
let f = 2a          // expect E001: write `*`
let g = a % 2       // expect E001: `%` means per cent
lonely              // expect E001: after `lonely`
let h = > 3         // expect E001: expected a value
auto gold           // expect E001: expected `pool`
}                   // expect E001: expected a statement
let fine = d + price + gold
