// Instances are numbered within their own pool.
Soldier { pool hp }
Squad { pool soldiers of Soldier  auto source s  s --> soldiers }
pool squads of Squad at 2

// expect squads[2].soldiers[1].hp: - 0 0
// expect squads[1].soldiers[2].hp: - - 0
// expect squads[1].soldiers[3].hp: - - -
