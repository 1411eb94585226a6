// Instances end and begin after each wave.
Tower(ref gold) { pool self at 1  user converter sell  self --> sell  sell -7-> gold }
pool gold at 10  pool towers of Tower(gold)  user converter buy
gold -5-> buy  buy --> towers

// before 1: fire buy 2
// before 1: fire towers[1].sell
// before 1: get towers => 1
// expect gold: 10 7 7
// expect towers[2].self: - 1
