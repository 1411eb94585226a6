// Each declared instance has members of its own.
Mine(ref rate) { auto source s  pool gold  s -rate-> gold }
Mine small(1)  Mine large(2 + 3)

// expect small.gold: 0 1 2
// expect large.gold: 0 5 10
