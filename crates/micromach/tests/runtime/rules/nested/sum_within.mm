// A sum in a definition ranges over that instance's own pool.
Soldier { pool hp at 3 }
Squad { pool soldiers of Soldier at 1  let health = sum(soldiers.hp) }
pool squads of Squad at 2
let weighted = sum(squads.soldiers.hp * squads.soldiers)  let strong = sum(squads.health > 3)

// before 1: spawn squads[1].soldiers
// expect squads[1].health: 3 6
// expect squads[2].health: 3 3
// expect weighted: 6 15
// expect strong: 0 1
