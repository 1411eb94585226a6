// Instances inside an instance end with it, and none begins there.
Soldier { pool hp at 1 }
Squad { pool soldiers of Soldier at 1  auto source s  s --> soldiers }
pool squads of Squad at 2  start drain d
squads --> d
let health = sum(squads.soldiers.hp)

// expect health: 2 2 3
// expect squads[2].soldiers: 1 2 3
