// A fold may read an argument, or the instance of a fold around it.
T { pool x at 1 }  pool ts of T at 3  pool n at 2
pool pairs  auto any source s
let ranks = sum(a in ts : sum(b in ts if b.x < a.x : n))
s -ranks-> pairs
assert level : ranks == 0 "uneven"

// before 2: set ts[2].x 2
// before 3: set ts[3].x 3
// expect pairs: 0 0 4 10
// expect @failed: - - level level
