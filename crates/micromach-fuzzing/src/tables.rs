//! Any bytes are a table that a model can use, or give an error that can be shown.

use micromach::{Source, World};

use crate::compile::{FORM_FEED, run};

/// Each asks more of a table than the one before.
const MODELS: [&str; 5] = [
    "pool rows at (sum(r in t : 1))",
    "for r in t { pool stock[r] at 1  auto action grow[r] { source -index(r)-> stock[r] } }",
    "choice job of t  for r in t { user action take[r] { require job != r  set job = r } }",
    "pool level  real pool gold  auto any source s  s --> level  s -t[level].price-> gold",
    "choice job of t  real pool gold at 9
     for r in t if r.price { real pool stock[r] at r.price }
     user action make { any stock[job.input] -job.price-> gold  set job = job.input }",
];

/// Runs several models over the bytes. After a form feed comes a new version, which is loaded into each world.
pub fn tables(input: &[u8]) {
    for model in MODELS {
        let (text, mut running) = (format!("table t = \"fuzz.csv\"\n{model}"), None::<World>);
        for table in input.splitn(3, |&byte| byte == FORM_FEED) {
            run(&[Source::new("fuzz.mm", &text), Source::new("fuzz.csv", table)], table.len(), &mut running);
        }
    }
}
