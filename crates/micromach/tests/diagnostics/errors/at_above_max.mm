pool a at 6 max 5 // expect E027: starts at 6, above its `max` of 5
pool b max -1     // expect E027: starts at 0
