// An inner `self` ends only the inner instance.
Soldier { pool self at 2  auto drain d  self --> d }
Squad { pool self at 1  pool soldiers of Soldier at 2 }
pool squads of Squad at 2

// before 1: set squads[1].soldiers[2].self 1
// expect squads: 2 2 2
// expect squads[1].soldiers: 2 1 0
// expect squads[2].soldiers: 2 2 0
