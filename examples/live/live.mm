// A live-service game. A step is a minute. The personas beside this file play it:
//
//   micromach balance examples/live/live.mm --steps 43200 --runs 20 --final --watch town --milestone 'level 10=level >= 10'
//     --player rules:examples/live/regular.rules --player rules:examples/live/casual.rules

table levels = "levels.csv"
table calendar = "calendar.csv"

let hour = 60
let day = 24 * hour
let season = 180 * day

pool gold at 500
pool gems
pool boosts

// ---- Energy and levels. Rewards may overfill the bar, so its size only stops the regeneration.
let refill = 5 // minutes for each point of energy
let xp_rate = 100%
pool level at 1 max 60
pool xp
pool energy at 60
auto source rest
energy .< levels[level].energy.> rest
rest -1|refill-> energy

user action quest {
  energy -12-> drain
  source -levels[level].quest_xp * xp_rate-> xp
  source -levels[level].quest_gold-> gold
}
auto action level_up {
  xp -levels[level].xp-> drain
  source --> level
  source -levels[level].energy-> energy
  source -20-> gems
}

// ---- The login calendar turns a page with each claim, not with each date.
pool claims
timer tomorrow
user action claim {
  require tomorrow == 0 "Come back tomorrow"
  let page = 1 + mod(claims, 28)
  source -calendar[page].gold-> gold
  source -calendar[page].gems-> gems
  source -calendar[page].boosts-> boosts
  source --> claims
  set tomorrow = day - mod(now, day)
}

use "town.mm"

// ---- Summons, with the worst of luck: every prize comes from the pity counter.
pool pity
pool heroes
pool shards
user action summon {
  gems -150-> drain
  source --> pity
  if pity == 70 { source --> heroes   reset pity }
  else if mod(pity, 10) == 0 { source -25-> shards   source -3-> boosts }
  else { source --> shards }
}

auto action new_season every season { reset level, xp, gold, stage, jobs }
