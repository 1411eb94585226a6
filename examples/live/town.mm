// The town of live.mm and its build queue. One crew works through it, so a job's timer includes the jobs ahead of it.

table upgrades = "upgrades.csv"

let sites = 12 // buildings in the player's town

Job { out pool site   out timer left }
pool jobs of Job max 3
pool built
let lowest = least(s in 1..sites : stage[s])
let town = sum(s in 1..sites : stage[s])

auto source rent
rent -6 * town|hour-> gold

for s in 1..sites {
  pool stage[s]
  user action order[s] {
    require stage[s] <= lowest + 1 "Bring the other buildings up first"
    require level >= upgrades[stage[s]].level "Your level is too low"
    require sum(jobs.site == s) == 0 "Already in the queue"
    gold -upgrades[stage[s]].gold * (7 + s) / 8-> drain
    new job in jobs
    set job.site = s
    set job.left = greatest(jobs.left) + upgrades[stage[s]].minutes
  }
}

action hurry(minutes in 1..day) { for job in jobs { any job.left -minutes-> drain } }
user action boost {
  require least(jobs.left) >= hour "That would waste it"
  boosts --> drain
  do hurry(hour)
}
user action rush {
  let minutes = least(jobs.left)
  require minutes > 0 && minutes <= 30 "Only the last half hour can be bought"
  gems -ceil(minutes / 4)-> drain
  do hurry(minutes)
}
auto action complete {
  for job in jobs if job.left == 0 {
    for s in 1..sites { if job.site == s { source --> stage[s] } }
    source --> built
    remove job
  }
}
