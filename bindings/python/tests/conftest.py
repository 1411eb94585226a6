"""`../test` runs these in a folder that has the examples, the README and what `bindings/games` writes."""

import pytest

from micromach import Program, World

SHOP = """
table wares = "wares.csv"
let income = 3
pool gold max 1000
auto source mine
mine -income-> gold
user drain tip
gold --> tip

Hero {
  inout pool xp
  inout choice holds of wares
}
pool heroes of Hero max 3

for ware in wares {
  pool owned[ware]
  user action buy[ware](n in 1..99) {
    gold -n * ware.price-> drain
    source -n-> owned[ware]
  }
}
user action train(hero in heroes) {
  require hero.xp < 2 "Fully trained"
  source --> hero.xp
}
assert modest : owned.sword < 50 "Too many swords"
end full : gold == 1000 "The purse is full"
"""


@pytest.fixture
def shop():
    return Program(SHOP, {"wares.csv": "name,price\nsword,10\nshield,25\n"})


@pytest.fixture
def world(shop):
    return World(shop)
