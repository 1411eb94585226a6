// Instance pools share one budget, and what ends makes room.
Thing { pool a }
pool first of Thing at 2  auto pool second of Thing  source s  user drain d
s -9-> second  first -2-> d

// budget: 1 more first
// before 2: activate d
// expect second: 0 1 ? 3
// expect @faults: - BUDGET BUDGET BUDGET
