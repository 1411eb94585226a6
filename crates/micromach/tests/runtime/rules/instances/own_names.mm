// A definition's names are its own, though the top level has the same.
Thing { pool gold at 1  let twice = 2 * gold }
pool gold at 50  Thing t

// expect t.twice: 2
