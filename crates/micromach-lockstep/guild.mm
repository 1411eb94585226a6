// A guild of adventurers. It uses tables, actions and real amounts, so that every platform must agree on them.
table goods = "guild.csv"

let day = 24
let cost(base, owned) = ceil(base * 1.15 ^ clamp(owned, 0, 60))

real pool gold at 20.5
real pool legend at 1e300
real pool mana at 0.3 max 7.3
pool resets
pool pity
pool relics
timer feast at 5
choice job of goods

auto any source world
world -0.7 + sum(g in goods : stock[g] * g.yield) / 3-> gold
world -legend / 7 * [1, 1.5, 2.25][mod(now, 3)]-> legend
world -0.1 + if(feast > 0, 0.25, 0)-> mana

for g in goods {
  pool stock[g] max 40
  user action buy[g] { gold -cost(g.price, stock[g])-> drain  source --> stock[g] }
  user action learn[g] { require job != g && stock[g] > 1 "Not yet"  set job = g }
}

Hero(ref gold) {
  timer self at 90
  real pool health at (5 + log(2 + gold, 10)) max 20
  pool level at 1
  auto action quest every 5 {
    hit: any health -roll(2, 3) / 7-> drain
    if chance(0.3) { source --> level } else { source -hit * level-> gold }
  }
}
pool heroes of Hero(gold) max 6

user action hire { gold -30 + 5 * heroes-> drain  new hero in heroes  set hero.level = 1..3 }
user action heal(hero in heroes, power in 1..3) { mana -power / 2-> drain  any source -power * 1.1-> hero.health }

action reward(luck in 0..9) {
  if chance(0.02 * (luck + pity)) { source --> relics  reset pity  set feast = day } else { source --> pity }
}

auto action evening every day {
  try { stock[job.input] -2-> drain  source --> stock[job] } else { any source -job.yield-> gold }
  pick hero in heroes if hero.level > 2 by hero.health { do reward(min(hero.level, 9))  remove hero }
  for hero in heroes if hero.health < least(heroes.health) + 1 { any mana -0.4-> hero.health }
}

action prestige {
  require product(g in goods : stock[g]) > 5000 && greatest(heroes.level) > 1
  source --> resets
  reset stock, gold, heroes, job
}
evening .*.> prestige
