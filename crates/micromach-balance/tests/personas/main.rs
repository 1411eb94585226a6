//! Personas and milestones.

mod errors;
mod rules;
mod skipping;

use micromach::{Program, Source};
use micromach_balance::{Error, Persona};

/// A little of everything that a rule can press.
const TOWN: &str = r#"
    table wares = "wares.csv"
    pool gold at 100
    for w in wares {
      pool owned[w]
      let cost[w] = w.price * (1 + owned[w])
      user action buy[w] { gold -cost[w]-> drain  source --> owned[w] }
      Stall stall[w](gold)
    }
    choice fashion of wares at cart
    for x in 1..2 { for y in 1..2 { pool cell[x][y]  user action mark[x][y] { source --> cell[x][y] } } }

    Stall(ref gold) { out pool level  user action raise(n in 1..9) { gold -n-> drain  source -n-> level } }
    Gem { out pool size }
    Chest { inout pool ore  pool gems of Gem at 2  user action empty { require ore > 0  reset ore } }
    pool chests of Chest at 3
    start action fill {
      for c in chests { source -[5, 9, 9][filled]-> c.ore  source --> filled }
    }
    pool filled
    user action give(giver in chests, taker in chests, n in 1..999) { giver.ore -n-> taker.ore }
    user action smash(chest in chests) { source -chest.ore-> gold  remove chest }
    user action polish(chest in chests, gem in chest.gems) { source --> gem.size }

    pool clicks  user source click  click --> clicks
    user all drain spend  gold -7-> spend
    pool saved  user action save(n in 1..1000000) { gold -n-> drain  source -n-> saved }
"#;
const WARES: &str = "Ware,Price,Gain\nhut,10,1\ncart,30,6\nship,200,100\nrock,5,0\n";

fn town() -> Program {
    Program::compile(&[Source::new("town.mm", TOWN), Source::new("wares.csv", WARES)]).unwrap()
}

fn attach(program: &Program, rules: impl Into<Vec<u8>>) -> Result<Program, Error> {
    Persona::new("p.rules", rules).attach(program)
}

/// The compiler's errors, each with its source line.
fn told(error: &Error) -> String {
    std::error::Error::source(error).unwrap().to_string()
}
