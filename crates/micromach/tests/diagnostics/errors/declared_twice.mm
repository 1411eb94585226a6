pool a  auto drain d
let a = 1          // expect E014: already declared on line 1
tax: a --> d
tax: a -2-> d      // expect E014: already declared on line 3
Bird { }
Bird { }           // expect E014
