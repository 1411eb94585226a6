table items = "items.csv"
table levels = "levels.csv"
table none = "none.csv"
pool p
let a = items.ore.prise         // expect E053: did you mean `price`?
let b = levels[p].experience    // expect E053: its columns are level, xp, prize
let c = items.swrod.price       // expect E054: did you mean `sword`?
choice d of items at shield     // expect E054: has no row `shield`
let e = items[3].price          // expect E056: are words such as `ore`
let f = items[p].price          // expect E056: this is a number
let g = items                   // expect E056: is a table
choice job of items
let h = job + 1                 // expect E056: `index(…)`
let i = index(p)                // expect E056: takes a row
let j = p == "ore"              // expect E056: this is a word
action k { set job = 1 }        // expect E056: a choice is set to a word
choice l of levels              // expect E059: has numbers as its keys
choice m of none                // expect E059: has no rows
choice n of itmes               // expect E012: did you mean `items`?
p --> job                       // expect E059: is a choice
job .*.> p                      // expect E059: the origin of a condition or a binding
let o = l.xp + n.price
