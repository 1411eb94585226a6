// SimWar with dice, as Adams and Dormans play it: is it better to dig in, or to attack at once?
//
// Red and blue each follow one of two plans. `1` is turtling and `0` is rushing, so this plays
// every pairing:
//
//     micromach balance examples/simwar_duel.mm --steps 600 --final \
//         --sweep redTurtles=0..1 --sweep blueTurtles=0..1 --watch red.factories
//
// The turtle nearly always wins. This finds the price of a factory at which both plans win equally often:
//
//     micromach tune examples/simwar_duel.mm --steps 600 --runs 1000 --vary factoryPrice=1..30 \
//         --goal 'mean(redWins - blueWins) = 0 within 0.05'

let redTurtles = 1
let blueTurtles = 0

let defensePrice = 1
let attackPrice = 2
let factoryPrice = 5

Side red(redTurtles, blue.attack, blue.defense, defensePrice, attackPrice, factoryPrice)
Side blue(blueTurtles, red.attack, red.defense, defensePrice, attackPrice, factoryPrice)

end draw     : red.factories == 0 && blue.factories == 0 "Both bases fall"
end redWins  : blue.factories == 0                       "Red wins"
end blueWins : red.factories == 0                        "Blue wins"

Side(ref turtles, ref enemyAttack, ref enemyDefense, ref defensePrice, ref attackPrice, ref factoryPrice) {
  out pool factories at 1
  out pool defense at 1
  out pool attack

  // Each factory digs a gold in one step out of four, while the reserve lasts.
  pool reserve at 50
  auto pool gold
  reserve -chance(factories / 4)-> gold

  // A turtle keeps four defenders, builds up to three factories, and only then attacks.
  // A rusher keeps two defenders and spends the rest on attackers.
  let guards = if(turtles, 4, 2)
  let works = if(turtles, 3, 1)

  auto instant converter buyDefense
  gold -defensePrice-> buyDefense
  buyDefense --> defense
  defense .< guards.> buyDefense

  auto instant converter buyFactory
  gold -factoryPrice-> buyFactory
  buyFactory --> factories
  defense .>= guards && factories < works.> buyFactory

  auto instant converter buyAttack
  gold -attackPrice-> buyAttack
  buyAttack --> attack
  defense .>= guards && factories >= works.> buyAttack

  // Attackers and defenders kill each other equally fast.
  let deadliness = 2%
  auto drain killed
  defense -chance(enemyAttack * deadliness)-> killed
  attack -chance(enemyDefense * deadliness)-> killed

  // Once the defenders are gone, the factories are next.
  auto drain destroyed
  factories -chance(enemyAttack * deadliness)-> destroyed
  defense .== 0.> destroyed
}
