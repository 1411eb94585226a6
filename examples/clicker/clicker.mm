// An idle game at 20 steps a second that buys and ascends by itself. Thirty days are 51,840,000 steps.
//
//   micromach run examples/clicker/clicker.mm --steps 20000 --final --watch sparks --watch owned
//
// With `--tune autoplay=0` it leaves that to a persona, such as `--player rules:examples/clicker/twice_a_day.rules`.

table buildings = "buildings.csv"
table tiers = "tiers.csv"

let second = 20
let minute = 60 * second
let day = 1440 * minute
let autoplay = 1

real pool sparks at 20
real pool earned // over all runs
real pool stars
pool ascensions

Building(ref sparks, ref cost, ref output) {
  out pool owned
  out pool tier max (greatest(t in tiers : t))
  out let income = owned * output * tiers[tier].boost
  // Each one costs 15% more than the last.
  let price(n) = cost * 1.15 ^ owned * (1.15 ^ n - 1) / 0.15

  auto action upgrade {
    require owned >= tiers[tier + 1].needs
    sparks -cost * tiers[tier + 1].price-> drain
    source --> tier
  }
  user action buy(n in 1..100) {
    sparks -price(n)-> drain
    source -n-> owned
  }
  auto action buyer { require autoplay   try { do buy(10) } else { do buy(1) } }
}

for b in buildings { Building shop[b](sparks, b.cost, b.output) }

// A comet passes every twelve minutes and makes everything burn brighter for a while.
timer surge
auto source comet
comet -45 * second|12 * minute-> surge

let income = sum(b in buildings : shop[b].income)
let gain = income * (1 + stars / 50) * if(surge > 0, 6, 1) / second
auto source glow
glow -gain-> sparks
glow -gain-> earned

let worth = sqrt(earned / 1e7)
timer patience at day
user action ascend {
  set stars = worth
  source --> ascensions
  reset sparks, shop, patience
}
// Start over when that would double the stars, or when a run has gone on for a day.
auto action ascender {
  require autoplay && (worth >= 2 * stars + 25 || patience == 0)
  do ascend
}

let owned = sum(b in buildings : shop[b].owned)
let upgrades = sum(b in buildings : shop[b].tier)
