table items = "../items.csv"
table levels = "levels.tsv"
table names = "names.csv"

choice last of items
let rank = levels[gold].rank + names.ore.en
for item in items {
  user action buy[item](n in 1..9) { gold -n * item.price-> drain  set last = item }
}
