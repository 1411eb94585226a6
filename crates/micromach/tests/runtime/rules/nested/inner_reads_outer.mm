// An inner instance's `at` may read a member of the instance around it.
Soldier(ref rank) { pool hp at rank }
Squad { pool rank at 4  pool soldiers of Soldier(rank) at 1  auto source s  s --> rank  s --> soldiers }
pool squads of Squad at 2

// before 1: set squads[2].rank 9
// expect squads[1].soldiers[1].hp: 4
// expect squads[1].soldiers[3].hp: - - 5
// expect squads[2].soldiers[2].hp: - 9
