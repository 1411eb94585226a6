pool coins  pool cash  pool a  pool b  let price = 3
pool towers of Tower  Tower { pool xp }  Shop cafe  Shop { pool till }

moved gold to coins
moved gold to cash         // expect E045: already moved to `coins`
pool purse was gold        // expect E045: already moved to `coins`
moved a to b               // expect E046: in a cycle
moved b to a
pool same was same         // expect E046: in a cycle
moved silver to cions      // expect E047: did you mean `coins`
moved box to cafe.tll      // expect E047: did you mean `till`
moved jar to coins.inner   // expect E047: there is no `coins.inner`
moved cost to price        // expect E047: nothing can be moved to `price`
moved second to cash
moved first to second      // expect E047: in the order written
moved xp to towers.xp      // expect E048: into the instance pool `towers`
moved towers.hp to cash    // expect E048: out of the instance pool `towers`
moved hut.box safe         // expect E001: `to`
Unused { moved x to y }    // expect E047: there is no `y`
