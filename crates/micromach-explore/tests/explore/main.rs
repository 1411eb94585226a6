//! The state graph and the analyses on it.

mod actions;
mod conformance;
mod exploits;
mod findings;
mod graph;
mod limits;
mod naive;
mod properties;
mod reloading;
mod replaying;

use micromach::{Options, World};
use micromach_explore::{Actions, Limits, Rules, Search, Verdict, Wanted, verify};
use micromach_testkit::compile;

fn world(model: &str) -> World {
    World::new(&compile(model), Options::default()).unwrap()
}

/// The search of `micromach verify`.
fn search(limits: Limits) -> Search {
    Search {
        rules: Rules { actions: Actions::Any, ..Rules::default() },
        limits,
        threads: 1,
        ..Search::default()
    }
}

fn verdict(model: &str) -> Verdict {
    verify(&world(model), &search(Limits::default()), Wanted::All).unwrap()
}

/// The same model with an empty instance pool, which keeps it from being cut into pieces.
fn undivided(model: &str) -> String {
    format!("{model}\nNobody {{ pool nothing }}  pool nobodies of Nobody max 0")
}
