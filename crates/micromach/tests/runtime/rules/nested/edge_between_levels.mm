// An edge from a member to a member of an inner pool stays within the outer instance.
Soldier { auto pool fed }
Squad { pool food  pool soldiers of Soldier at 2 }
pool squads of Squad at 2
squads.food --> squads.soldiers.fed

// before 1: set squads[2].food 9
// expect squads[1].soldiers[1].fed: 0 0
// expect squads[2].soldiers[2].fed: 0 1
// expect squads[2].food: 0 7
