table items = "items.csv"
table none = "none.csv"
real pool dust  auto source well
well -0.25-> dust
well -1e30-> dust
timer wait at 3
for item in items {
  auto action make[item] { if item.input { stock[item.input] --> drain }  source --> stock[item] }
  pool stock[item]
  wait .item.price > 1.> make[item]
}
for item in none { pool nothing[item] }
user action clear { reset nothing }
let replaced = items.gone.price
modify
let replaced = 1
