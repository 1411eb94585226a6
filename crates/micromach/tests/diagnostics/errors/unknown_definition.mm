Bird { pool eat }
unit Gold : "gold"
Brid a                 // expect E013: did you mean `Bird`?
Gold b                 // expect E013: write `pool b of Gold`
pool c of Fish(1)      // expect E013: there is no definition `Fish`
let d = a.eat + c.eat
