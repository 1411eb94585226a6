// A new instance needs room for the instances that it begins with.
Soldier { pool hp }
Squad { pool soldiers of Soldier at 50 }
auto pool squads of Squad  source s
s -9-> squads
let all_soldiers = sum(squads.soldiers)

// budget: 2 more squads
// expect all_soldiers: 0 100
// expect @faults: - BUDGET
