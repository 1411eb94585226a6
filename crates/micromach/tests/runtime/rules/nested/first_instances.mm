// An instance begins with the instances of its own pools.
Soldier { pool hp at 3 }
Squad { pool soldiers of Soldier at 2 }
pool squads of Squad at 1  start source s
s -2-> squads
let health = sum(squads.soldiers.hp)

// expect health: 6 18
// expect squads[3].soldiers[2].hp: - 3
