Unit(out hp, ref foe) { pool hp }
pool reds of Unit  pool blues of Unit
reds.hp .=.> blues.foe // expect E037: same instance of `reds`
