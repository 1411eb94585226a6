// The tower defence with a shop, as the C++, Unity and Godot samples play it.
//
// A game lists the family `buy`, and asks the library for each price, for how many it can afford and for the
// income. So a new row in the table needs no new code.

use "../tower_defence.mm"
table wares = "wares.csv"

let second = 10

for ware in wares {
  pool owned[ware]

  user action buy[ware] {
    gold -ceil(ware.price * (1 + ware.growth) ^ owned[ware])-> drain
    source --> owned[ware]
  }

  auto source rent[ware]
  rent[ware] -owned[ware] * ware.income|second-> gold
}
