table items = "items.csv"
choice held of items
let armed = held == "swrod"             // expect W021: did you mean `sword`?
let mining = "Ore" == held
user action draw { set held = "axe" }   // expect W021: has no row `axe`
user action back { for item in items { if held == item { set held = item.kind } } }
