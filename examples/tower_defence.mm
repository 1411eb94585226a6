// A whole tower defence, for ten steps a second. The C++, Unity and Godot samples all play it.
//
// Every rule is here, so a game only draws and presses buttons:
//
//     draw    gold, lives, wave, lastWave, countdown, towerPrice, volley
//             creeps.progress (0 to 100), creeps.health, creeps.fullHealth
//             towers.level, towers.damage, towers.upgradePrice, towers.refund
//     press   buyTower, towers.upgrade, towers.sell
//
// Towers alone do not hold the road. With upgrades it can be won:
//
//     micromach run examples/tower_defence.mm --steps 3000 --final --player priority:buyTower,towers.upgrade

pool gold at 100
pool lives at 10

end lost : lives == 0                      "The creeps broke through"
end won  : wave == lastWave && roadIsClear "The road is safe"

// ---- Waves ----

let lastWave = 8
let roadIsClear = waiting + creeps == 0

pool wave max lastWave

// Between waves the player gets three seconds to breathe.
pool countdown at 30
auto drain tick
countdown --> tick
roadIsClear .== true.> tick

auto instant converter nextWave
countdown .== 0.> nextWave
nextWave --> wave
nextWave -5 + wave-> waiting
nextWave -30-> countdown

// Twice a second, one of the wave's creeps may set out.
auto push pool waiting
waiting -chance(70%)|5-> creeps

// ---- Creeps ----

pool creeps of Creep(gold, lives, wave) max 32

Creep(ref gold, ref lives, ref wave) {
  // A creep is gone as soon as its `self` is taken.
  pool self at 1

  // Each wave is tougher than the last.
  pool fullHealth at (10 * 1.3 ^ wave)
  out pool health at (10 * 1.3 ^ wave)

  // The road is 100 long, so the walk takes ten seconds.
  out pool progress max 100
  auto source walk
  walk --> progress

  auto instant converter die
  health .== 0.> die
  self --> die
  die -5 + 6 dice-> gold

  auto all drain escape
  progress .== 100 && health > 0.> escape
  self --> escape
  lives --> escape
}

// ---- Towers ----

pool towers of Tower(gold) max 8

let towerPrice = ceil(40 * 1.25 ^ towers)

user instant converter buyTower
gold -towerPrice-> buyTower
buyTower --> towers

Tower(ref gold, out damage) {
  pool self at 1
  pool level at 1 max 5

  let damage = 3 * level
  let upgradePrice = 30 + 20 * level
  let refund = 25 * level

  user instant converter upgrade
  gold -upgradePrice-> upgrade
  upgrade --> level

  user instant converter sell
  self --> sell
  sell -refund-> gold
}

// ---- Shooting ----

// Twice a second the towers fire together at the creeps in range. `volley` has room for exactly
// their damage, and fills up on the health of the oldest creep first: the one in front.
let range = 25

auto pool volley max (sum(towers.damage))
creeps.health -if(creeps.progress >= range, creeps.health, 0)|5-> volley

auto all drain reload
volley -all-> reload
