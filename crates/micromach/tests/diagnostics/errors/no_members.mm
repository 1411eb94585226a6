pool a
let b = a.x      // expect E015: has no members
Bird(ref r) {
  let c = r.x    // expect E015: bind the member itself
}
Bird b2(a)
table items = "items.csv"
let d = items.ore.price.x // expect E015: a number or a cell has no members
choice job of items
let e = job.input.price   // expect E015: `table[word].column`
action f { source --> a[job] } // expect E015: `a` is no family
