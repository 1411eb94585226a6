Unit { inout pool hp  inout pool kit of Kit }  Kit { out pool power }
pool units of Unit  pool gold  gate g  let price = 3
action plain {}
action hit(u in units, n in 1..9) {}
action go(u in units, v in units) {
  gold --> g                       // expect E059: is a gate
  gold --> price                   // expect E016: a formula
  source -all-> gold               // expect E019: `source` has no amount
  source -50%-> gold               // expect E019: chance(50%)
  set units = 1                    // expect E059: is an instance pool
  set units.hp = 1                 // expect E035: which instance of `units`
  new x in gold                    // expect E059: not an instance pool
  remove gold                      // expect E056: not the name of an instance
  reset u                          // expect E059: cannot be reset
  require u > 0                    // expect E056: is an instance
  require u.kit.power > 0          // expect E035
  require sum(u.kit.power * v.kit.power) > 0 // expect E036: two instances
  require plain > 0                // expect E056: has no value
  require active plain             // expect E059: never active
  do gold                          // expect E059: `do` runs an action
  do hit(u)                        // expect E060: takes 2 arguments
  do hit(1, 1)                     // expect W020: the name of an instance as `u`
  do hit(u, v)                     // expect W020: a number as `n`
  let gold = 1
  gold --> drain                   // expect E016: hides a node
  requier gold > 1                 // expect E001: did you mean `require`?
  gold = 2                         // expect E001: write `set gold = …`
}
gold --> plain                     // expect E059: is an action
gold .*.> hit                      // expect E060: cannot be triggered
auto action tick(n in 1..2) {}     // expect E060: `passive` or `user`
action ping { do pong }
action pong { do ping }            // expect E061: comes back to itself
table items = "items.csv"
action buy(item in items) {}       // expect E059: a family of actions
action broken(n 1..2) { gold -n-> drain } // expect E001: `in`
action caller { do broken(1) }
