pool a  pool b
D { use "other.mm" }              // expect E051: only at the top level
for i in 1..2 {
  table t = "items.csv"           // expect E051: outside any `for`
  unit Gold : ""                  // expect E051: a unit cannot stand in a `for`
  Inner { pool c }                // expect E051: a definition
  delete a                        // expect E051: `delete`
  moved x to a                    // expect E051: `moved`
  modify                          // expect E051: `modify`
}
action go {
  a .*.> b                        // expect E051: only a flow can be a command
  a -carry 0.5-> b                // expect E051: no `carry`
  a -1|2-> b                      // expect E051: no interval
}
user action slow every 2 {}       // expect E006: only for an `auto` action
real timer t                      // expect E006: a timer
real pool crowd of D              // expect E006: an instance pool
real drain d                      // expect E006: only for pools
auto let e = 1                    // expect E006: a `let` cannot be `auto`
real pool dust  auto source s
s -carry 0.5-> dust               // expect E020: a real flow
real pool full at 0.6 max 0.5     // expect E027: starts at 0.6
