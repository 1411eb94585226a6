// Every kind of state that a save holds. Committed saves were made from this text, so it never changes.

pool gold at 40
pool debt at -5 min -20
pool price at 3

auto source mine
delay cart by 4
gate scales
pool tips
mine -carry 7 / 3-> cart
cart -all-> scales
scales -5-> gold
scales -2-> tips

auto source luck
random gate finds
pool gems
seam: luck -carry 0.7 + 6 dice / 4-> finds
finds -3-> gold
finds -1-> gems

auto converter smith
pool swords
gold --> smith
smith --> swords

user source dig
dig -10-> gold

Bank bank(debt)
Bank(ref debt) {
  auto drain interest
  debt -1|4-> interest
  pool visits
  auto pool vault max 9
  start source opening
  opening -2-> visits
  source mint
  mint --> vault
}

pool camps of Camp(gold, price) at 2 max 8
Camp(ref gold, ref price) {
  pool miners of Miner at 1 max 5
  user instant converter hire
  gold -price-> hire
  hire --> miners
}
Miner {
  pool ore
  delay shaft by 3
  auto source pick
  pick -carry 0.6-> shaft
  shaft -all-> ore
}
