table items = "items.csv"
let markup = 2 * 3

pool gold at 100
auto source mine
mine -items.sword.cost * markup-> gold
/* 💰 é */ gold .>= 5.> mine
pool end
// #important
