table items = "../items.csv"
let tax = 2
