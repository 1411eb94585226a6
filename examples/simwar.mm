// SimWar: Will Wright's smallest possible strategy game, as studied in "Micro-Machinations"
// (Klint and van Rozen, 2013).
//
// Two bases spend gold on defense, attack and factories. One follows a fixed, cautious plan, and
// the other buys at random. Can any series of purchases beat the cautious one?
//
//     micromach run examples/simwar.mm --steps 300 --final --seed 46
//     micromach verify examples/simwar.mm

unit Gold    : "gold"
unit Factory : "factories"
unit Defense : "defending troops"
unit Attack  : "attacking troops"

// A turn lasts three steps, which gives a purchase the time to be chosen, paid and delivered.
source clock
auto all drain turn
clock -1|3-> turn

Base s1(turn, s2.attack, s2.defense)
Base s2(turn, s1.attack, s1.defense)

Turtle p1(turn, s1.resources, s1.factories, s1.buyDefense, s1.buyAttack, s1.buyFactory)
Random p2(turn, s2.resources, s2.factories, s2.buyDefense, s2.buyAttack, s2.buyFactory)

assert turtleLives : s1.factories > 0 "The turtle keeps at least one factory"

// The rules, which are the same for both sides.
Base(ref turn, ref enemyAttack, ref enemyDefense) {
  out pool factories of Factory at 1
  out pool defense of Defense at 1
  out pool attack of Attack

  // Every turn, each factory digs one gold out of a reserve that does not last.
  pool reserve of Gold at 50
  out pool resources of Gold
  reserve -factories-> resources
  turn .*.> resources

  in converter buyDefense from Gold to Defense
  resources -1-> buyDefense
  buyDefense --> defense

  in converter buyAttack from Gold to Attack
  resources -2-> buyAttack
  buyAttack --> attack

  in converter buyFactory from Gold to Factory
  resources -5-> buyFactory
  buyFactory --> factories

  // Every turn, each four of the enemy's troops kill one of ours.
  drain killed of Defense, Attack
  defense -enemyAttack / 4-> killed
  attack -enemyDefense / 4-> killed
  turn .*.> killed

  // A base without defenders loses all its factories.
  drain destroyed of Factory
  factories -all-> destroyed
  defense .== 0.> destroyed
  turn .*.> destroyed
}

// First dig in, then build, and attack only when rich.
Turtle(ref turn, ref resources, ref factories, ref buyDefense, ref buyAttack, ref buyFactory) {
  source tick
  pool count
  tick --> count
  turn .*.> count

  // It asks for everything in every step, and the conditions say what it gets.
  auto source buy
  buy .*.> buyDefense
  buy .*.> buyFactory
  buy .*.> buyAttack

  count .< 8 && resources >= 1.> buyDefense
  count .>= 8 && resources >= 5 && factories < 3.> buyFactory
  count .>= 20 && resources >= 2 && factories >= 3.> buyAttack
}

// Four drains compete for one token, and the winner decides what to buy. A run draws lots between
// them; the verifier tries them all.
Random(ref turn, ref resources, ref factories, ref buyDefense, ref buyAttack, ref buyFactory) {
  source tick
  pool count
  tick --> count
  turn .*.> count

  auto pool choice max 1
  tick --> choice

  auto all drain getDefense
  choice --> getDefense
  count .< 10 && resources >= 1.> getDefense
  getDefense .*.> buyDefense

  auto all drain getFactory
  choice --> getFactory
  factories .< 3 && resources >= 5.> getFactory
  getFactory .*.> buyFactory

  auto all drain getAttack
  choice --> getAttack
  count .>= 20 && resources >= 2.> getAttack
  getAttack .*.> buyAttack

  auto all drain skip
  choice --> skip
  count .> 15.> skip
}
