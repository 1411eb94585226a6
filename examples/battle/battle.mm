// A role-playing game: heroes and monsters fight for ever, in camps of four against six. Ten steps a second.
//
//   micromach run examples/battle/battle.mm --steps 3000 --final --watch gold --watch 'sum(camps.deaths)'

table classes = "classes.csv"
table effects = "effects.csv"

let size = 30 // fighters, the fallen included
let second = 10

// A buff ends when its timer runs out.
Buff {
  inout timer self at 1
  inout choice effect of effects
}

Fighter {
  inout choice class of classes
  inout pool vigor at 100 // a percentage of the class's health and attack
  out let full = floor(class.health * vigor / 100)
  inout pool health
  inout timer cooldown
  inout pool buffs of Buff max 4

  out let power = class.attack * vigor / 100 * product(buffs.effect.deals)
  out let exposure = 100 / (100 + class.armor) * product(buffs.effect.takes)
  out let need = if(class.hero && health > 0, full - health, 0)

  auto drain ache
  health -sum(buffs.effect.burn)|second-> ache
}

Camp(ref gold, ref opened) {
  out pool fighters of Fighter
  out pool threat at 100 min 50 max 400 // the vigor of new monsters: it follows how well the heroes do
  out pool dealt
  out pool healed
  out pool deaths

  // A class leaves its effect on whomever it hits or heals.
  action mark(actor in fighters, target in fighters) {
    for c in classes if c.effect {
      if actor.class == c && target.buffs < 4 {
        new buff in target.buffs
        set buff.effect = effects[c.effect]
        set buff.self = effects[c.effect].seconds * second
      }
    }
    set actor.cooldown = actor.class.cooldown * second
  }
  user action hit(actor in fighters, target in fighters) {
    require actor.cooldown == 0 "Not ready"
    let damage = min(target.health, ceil(actor.power * target.exposure))
    target.health -damage-> drain
    source -damage-> dealt
    do mark(actor, target)
  }
  user action heal(actor in fighters, target in fighters) {
    require actor.cooldown == 0 "Not ready"
    let amount = min(target.need, actor.class.heals)
    source -amount-> target.health
    source -amount-> healed
    do mark(actor, target)
  }

  // A healer tends whoever is worst off. Anyone who is still ready then hits the oldest foe.
  auto action fight {
    for actor in fighters if actor.cooldown == 0 && actor.health > 0 {
      if actor.class.heals > 0 {
        pick friend in fighters if friend.need > 0 by -friend.need { do heal(actor, friend) }
      }
      if actor.cooldown == 0 {
        pick foe in fighters if foe.health > 0 && foe.class.hero != actor.class.hero { do hit(actor, foe) }
      }
    }
  }
  auto action bury {
    for fallen in fighters if fallen.health == 0 {
      source --> graves[fallen.class]
      if fallen.class.hero { any threat -9-> drain } else { any source -2-> threat }
      source -fallen.class.bounty * fallen.vigor / 100-> gold
      source --> deaths
      remove fallen
    }
  }

  // The fallen lie in their class's grave for a while, and then enlist again.
  for c in classes {
    delay graves[c] by (c.respawn * second)
    pool risen[c]
    graves[c] --> risen[c]
    action enlist[c] {
      new recruit in fighters
      set recruit.class = c
      if !c.hero { set recruit.vigor = threat }
      set recruit.health = recruit.full
    }
    auto action respawn[c] { risen[c] --> drain   do enlist[c] }
  }

  start action open {
    set threat = 60 + mod(37 * opened, 211) // so that camps differ
    source --> opened
    for c in classes { for n in 1..c.count { do enlist[c] } }
  }
}

pool gold
pool opened
pool camps of Camp(gold, opened) at (floor(size / 10))
