use "shop.mm"               // expect E049: `shop.mm` is missing
use "shop.txt"              // expect E050: `.mm` or `.mmach`
table a = "data/gone.csv"   // expect E049: `data/gone.csv`
table b = "book.xlsx"       // expect E050: `.csv` or `.tsv`
table c = "/etc/items.csv"  // expect E050: relative
let d = whatever_the_shop_declares
