Unit(out hp) { pool hp }
pool reds of Unit  pool blues of Unit
let a = sum(reds)               // expect E036: names no member
let b = sum(reds.hp + blues.hp) // expect E036: both `reds` and `blues`
