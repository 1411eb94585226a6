// A young instance in an old one goes before an old instance in a young one.
Taker(ref stock) { auto pool got  stock -2-> got }
Team(ref stock) { pool takers of Taker(stock) at 1 }
pool a at 3  pool teams of Team(a) at 2

// policy: ordered
// before 1: spawn teams[1].takers
// expect teams[1].takers[1].got: 0 2
// expect teams[1].takers[2].got: - 1
// expect teams[2].takers[1].got: 0 0
