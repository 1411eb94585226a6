// All that could differ between platforms, in one model: software floating point, fractions of 128
// bits, overflow, dice, and lots among instances. Low digits are scaled up, so that one wrong bit shows.

auto source tick
pool time
tick --> time

pool powers
pool logarithms
pool roots
pool fractions
pool huge
tick -1e12 * (1 + time / 7919) ^ 0.37-> powers
tick -1e13 * ln(1.5 + time)-> logarithms
tick -1e12 * sqrt(time / 3)-> roots
tick -carry (1 + 1 / (time + 2)) ^ 40-> fractions
tick -3 ^ (time / 200)-> huge
user drain spend
huge -50%-> spend

pool food max 400
auto any source field
field -roll(4, 12) + 30 * chance(0.1)-> food

random gate fate
pool luck
pool omens
tick -1..1000-> fate
fate -ln(2 + time)-> luck
fate -2 ^ 0.5-> omens

// The clans compete for food that runs short, and those that go without die out.
pool clans of Clan(food, time) at 12 max 40
user instant converter settle
food -5-> settle
settle --> clans

Clan(ref food, ref time) {
  pool self at 1
  pool store at (6 + ln(1 + time)) max 30
  auto converter gather
  food -6 dice-> gather
  gather -3-> store

  pool kin of Kin(store) at 1 max 4
  user instant converter raise
  store -4 * 1.2 ^ kin-> raise
  raise --> kin

  auto all drain perish
  store .== 0.> perish
  self --> perish
}

Kin(ref store) {
  delay belly by 3
  auto drain burn
  store -0..2|2-> belly
  belly -all-> burn
}
