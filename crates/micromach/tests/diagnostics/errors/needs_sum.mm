Tower(out xp) { pool xp }
pool towers of Tower
assert a : towers.xp > 0 "xp" // expect E035: write `sum(towers.xp)`
