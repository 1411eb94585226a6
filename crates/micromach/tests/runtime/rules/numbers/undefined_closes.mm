// A flow is closed if its rate meets an undefined result, in whatever it reads.
pool stock  pool goods  pool coins at 5  pool worth add 1 / stock
let price = 1 + 1000 / stock
user instant converter buy  coins -price-> buy  buy --> goods
auto instant converter trade  coins -worth-> trade  trade --> goods
auto any source gift  pool gifts  gift -5 + ln(stock)-> gifts  gift -if(stock, 1 / stock, 2)-> gifts

// before 1: fire buy => refused: the rate of `coins -price-> buy` is undefined
// expect goods: 0 0 0
// expect gifts: 0 2 4
// expect @faults: - UNDEFINED UNDEFINED
