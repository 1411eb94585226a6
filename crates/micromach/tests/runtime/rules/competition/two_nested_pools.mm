// Two pools inside an instance are both served before the next instance.
Taker(ref stock) { auto pool got  stock -2-> got }
Team(ref stock) { pool front of Taker(stock) at 1  pool back of Taker(stock) at 1 }
pool a at 5  pool teams of Team(a) at 2

// policy: ordered
// expect teams[1].back[1].got: 0 2
// expect teams[2].front[1].got: 0 1
// expect teams[2].back[1].got: 0 0
