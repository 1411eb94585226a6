// Real amounts, choices, actions, timers and families. `game.mmsave` is of this model, whose table has lost the row `gem`.
table items = "game.csv"

real pool vast at 1e400
timer wait at 9
choice job of items
pool loot
auto source mine
mine -vast / 4-> vast

for item in items {
  pool stock[item]
  user action take[item] { set job = item  source -item.price-> stock[job] }
}
for x in 1..2 { pool cell[x]  dig[x]: mine -carry x / 5-> cell[x] }
user action open { set loot = 1..1000000 }

Unit(out health) {
  real pool health at 0.5
  choice wish of items
  user action want { set wish = "wood" }
  auto action rest every 2 { source -0.25-> health }
}
pool units of Unit at 2
user action hit(target in units) { any target.health -0.125-> drain }
