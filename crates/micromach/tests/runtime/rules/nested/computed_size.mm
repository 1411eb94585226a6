// An inner pool's `at` may be computed, and so may that of its instances.
Soldier(ref level) { pool hp at (10 * level) }
Squad(ref level) { pool soldiers of Soldier(level) at level max 2 }
pool level at 1  pool squads of Squad(level)  auto source s
s --> level  s --> squads

// expect squads[1].soldiers: - 1
// expect squads[2].soldiers[2].hp: - - 20
// expect squads[3].soldiers: - - - 2
