// A model with a used file and tables, for the tests and the export.
real pool gold at 2.75 max 1e500
use "parts/stalls.mm"

Hero { pool xp }
pool heroes of Hero
user action train(hero in heroes, n in 1..5) {
  source -n-> hero.xp
  require hero.xp < 6 "Too wise"
}
