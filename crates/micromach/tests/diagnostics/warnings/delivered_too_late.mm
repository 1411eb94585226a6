Creep(ref gold) {
  pool self at 1
  user converter die // expect W012: `instant converter`
  self --> die  die --> gold
  user drain leak  source fine
  self --> leak  fine --> gold
  leak .*.> fine     // expect W012: before `fine` acts
}
pool gold  pool creeps of Creep(gold)
