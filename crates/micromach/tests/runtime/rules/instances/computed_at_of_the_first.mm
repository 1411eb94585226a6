// The first instances read their `ref`s with all instance pools empty.
Thing(ref others, ref gold) { pool a at (others + gold) }
pool gold at 7 add 1  pool early of Thing(late, gold) at 2  pool late of Thing(early, gold) at 3

// expect early[2].a: 8
// expect late[3].a: 8
