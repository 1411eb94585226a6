unit Gold : "gold"  unit Wood : "wood"
auto pool a of Gold  auto pool b of Wood  auto pool c of Wood, Gold
auto converter trade from Gold to Wood
a --> b          // expect W004: `a` (Gold) and `b` (Wood)
a --> c
a --> trade  trade --> b
trade --> a      // expect W004: from Gold to Wood
auto pool d of Gold * Wood  auto pool e of Wood / (Gold / Gold / Gold)
d --> e
pool f of Glod   // expect W005: did you mean `Gold`?
