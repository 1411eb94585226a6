// An idle game about a gold mine, for one step a second.
//
// Dig by hand, buy machines that dig for you, then found camps and fill them with miners.
//
//     micromach run examples/idle.mm --steps 600 --final --do '1 fire dig 50' --do '10 fire shovel.buy 2'

unit Gold : "gold"
unit Key  : "keys to the old chests"
unit Gem  : "gems"

pool gold of Gold

end retired : gold >= 1_000_000 "You retire a millionaire"

// ---- Digging ----

user source dig of Gold
dig --> cart

// One definition, three machines. The numbers are the first price and the gold a second.
Machine shovel(gold, cart, luck, 15, 0.1)
Machine drill(gold, cart, luck, 100, 1)
Machine dredge(gold, cart, luck, 1_100, 8)

Machine(ref gold, ref cart, ref luck, ref firstPrice, ref output) {
  pool owned
  let price = ceil(firstPrice * 1.15 ^ owned)

  user instant converter buy
  gold -price-> buy
  buy --> owned

  // `carry` saves up the fractions: a tenth of a gold a second is one gold every ten seconds.
  auto source work of Gold
  work -carry owned * output * luck-> cart
}

// ---- The way up ----

// The cart takes five seconds to reach daylight. There, every tenth nugget goes to the locksmith.
delay cart of Gold by 5
gate scales of Gold
cart -all-> scales
scales -9-> gold
scales -1-> tips

// He takes his pay in one step, and hands over a key in the next.
pool tips of Gold
pool keys of Key
auto converter locksmith from Gold to Key
tips -50-> locksmith
locksmith --> keys

// ---- Chests ----

// A chest holds three dice's worth of finds, and one find in twenty is a gem.
user instant converter openChest from Key to Gold
random gate finds of Gold, Gem
keys --> openChest
openChest -roll(3, 6)-> finds
finds -95%-> gold
finds -5%-> gems

// Gems speed up all digging, but each helps less than the one before.
pool gems of Gem
let luck = 1 + ln(1 + gems)

// ---- Camps ----

// Each camp is an instance, and so is each miner in it.
pool camps of Camp(gold) max 4

user instant converter foundCamp
gold -5_000 * 3 ^ camps-> foundCamp
foundCamp --> camps

auto source crews of Gold
crews -carry 10 * sum(camps.miners.skill) * luck-> cart

Camp(ref gold) {
  out pool miners of Miner(gold) max 6

  user instant converter hire
  gold -1_000 * (1 + miners)-> hire
  hire --> miners
}

Miner(ref gold) {
  out pool skill at 1 max 5

  user instant converter train
  gold -800 * 2 ^ skill-> train
  train --> skill
}
