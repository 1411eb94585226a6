auto source s  pool a
s -1|0-> a   // expect E009: whole number above 0
s -1|1.5-> a // expect E009: whole number above 0
s -1|a-> a   // expect E009: whole number above 0
