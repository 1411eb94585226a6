// An instance that a wave makes reads the state before that wave.
Thing(ref gold) { pool paid at gold }
pool gold at 10  pool things of Thing(gold)  user converter buy
gold -3-> buy  buy --> things

// before 1: fire buy 2
// expect things[1].paid: - 10
// expect things[2].paid: - 7
