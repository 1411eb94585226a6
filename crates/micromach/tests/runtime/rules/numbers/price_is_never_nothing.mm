// A price between 0 and 1 is 1, in a step and in a firing, at the top level and in an instance.
pool coins at 2  pool haggle at 2  pool goods  pool bought
auto instant converter buy  coins -1 - 0.05 * haggle-> buy  buy --> goods
user instant converter click  coins -1 / sqrt(haggle)-> click  click --> goods
Buyer(ref bought) { pool purse at 1  pool cut at 3  auto instant converter buy  purse -cut / 4-> buy  buy --> bought }
pool buyers of Buyer(bought) at 2

// before 3: fire click => refused: `coins` lacks 1
// expect coins: 2 1 0 0
// expect goods: 0 1 2 2
// expect bought: 0 2 2 2
