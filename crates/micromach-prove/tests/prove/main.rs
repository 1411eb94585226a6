//! Proofs and planned exploits.

mod assertions;
#[path = "../../benches/crafting/economy.rs"]
mod crafting;
mod exploits;
mod parties;
mod prices;
mod properties;
mod shops;

use micromach::tooling::graph::NodeId;
use micromach::tooling::model;
use micromach::{Options, World};
use micromach_explore::{Actions, Limits, Quarry, Rules, replay};
use micromach_prove::{Hunt, Prover};
use micromach_testkit::compile_with;

/// Those of `micromach verify`.
const RULES: Rules = Rules { actions: Actions::Any, fire: true, progress: false };

/// A model may name the table `wares.csv`.
fn world(model: &str) -> World {
    let files = [("wares.csv", "ware,ask,bid\nore,10,6\nwood,4,2\nsword,130,80\n".to_owned())];
    World::new(&compile_with(model, &files), Options::default()).unwrap()
}

fn node(world: &World, path: &str) -> NodeId {
    let graph = &model::compiled(world.program()).graph;
    graph.nodes.ids().find(|&id| graph.node_path(id) == path).unwrap_or_else(|| panic!("no `{path}`"))
}

/// What the model's structure tells of `gold`. An exploit must replay.
fn settle(start: &World, ignored: &[&str], rules: Rules) -> Option<Hunt> {
    let ignored: Vec<_> = ignored.iter().map(|path| node(start, path)).collect();
    let hunt = Prover::new(start)?.settle(Quarry { pool: node(start, "gold"), ignored: &ignored }, rules);
    if let Some(Hunt::Found(exploit)) = &hunt {
        replay(start, &exploit.trace.to_string(), Limits::default()).unwrap();
    }
    hunt
}

/// A shop that sells a gem for 5 and buys it back for a price.
fn shop(price: &str) -> String {
    format!(
        "pool gold at 10  pool gems
         user instant converter buy   gold -5-> buy  buy --> gems
         user instant converter sell  gems --> sell  sell -{price}-> gold\n"
    )
}
