Unit(inout hp) { pool hp }
pool reds of Unit  pool blues of Unit
reds.hp --> blues.hp // expect E034: `reds` to those of `blues`
