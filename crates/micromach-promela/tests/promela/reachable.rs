//! On random models, SPIN reaches the same amounts in each step as the verifier's graph does.

use std::collections::{BTreeMap, BTreeSet};

use micromach::tooling::model;
use micromach::tooling::reading::{self, Row};
use micromach::{Policy, World};
use micromach_explore::{Actions, Breach, Explorer, Limits, Rules};
use micromach_promela::export;
use micromach_testkit::{Case, Features, Shape, for_each_seed};

use crate::spin::{Pan, identifier, with_probes};

const SMALL: Shape = Shape { features: Features::empty(), nodes: 9, members: 4, instances: 0 };
const EXPORTED: Features = Shape::EVERYTHING.features.difference(Features::SPAWNED.union(Features::NESTED));

#[test]
#[ignore = "needs SPIN"]
fn with_some_features() {
    compare_many(|seed| SMALL.with_some(EXPORTED, seed));
}

#[test]
#[ignore = "needs SPIN"]
fn with_every_feature_but_assertions() {
    compare_many(|_| SMALL.with(EXPORTED - Features::ASSERTIONS));
}

#[test]
#[ignore = "needs SPIN"]
fn with_tables_and_actions() {
    const EXTRA: Features = Features::GAMES.difference(Features::REALS);
    compare_many(|seed| {
        let sure =
            if seed % 4 == 0 { EXTRA - Features::ACTIONS } else { Features::ACTIONS | Features::USERS };
        SMALL.with(sure).with_some((EXPORTED | EXTRA) - Features::DELAYS - Features::PARAMETERS, seed)
    });
}

fn compare_many(shape: fn(u64) -> Shape) {
    let (mut compared, mut passed_over) = (0, 0);
    for_each_seed(50, shape, |case| match compare(case) {
        Some(()) => compared += 1,
        None => passed_over += 1,
    });
    println!("{compared} models compared; {passed_over} do not export or branch too much");
    // With every feature, half the models are passed over.
    assert!(2 * compared > passed_over, "under a third of the models were compared");
}

fn compare(case: &Case) -> Option<()> {
    let (promela, model) = (export(&case.program).ok()?, model::compiled(&case.program));
    let variable = |node| {
        let name = format!("{:?}_{}", model.graph.nodes[node].kind, identifier(&model.graph.node_path(node)));
        let name = name.to_lowercase();
        promela.contains(&format!(" {name} = ")).then_some((node, name))
    };
    let (nodes, names): (Vec<_>, Vec<_>) = model.graph.nodes.ids().filter_map(variable).unzip();
    let amounts = |world: &World| -> String {
        nodes
            .iter()
            .map(|&node| format!(" {}", reading::state(world).amount(model, node, Row::TOP)))
            .collect()
    };
    let levels = levels(case.world(Policy::Ordered), amounts)?;
    let expected: BTreeSet<_> = (1..)
        .zip(&levels)
        .flat_map(|(step, level)| level.iter().map(move |it| format!("after {step}:{it}")))
        .collect();

    let arguments: String = names.iter().flat_map(|name| [", ", name]).collect();
    let print = format!("printf(\"after %d:{}\\n\", steps_taken{arguments});", " %d".repeat(names.len()));
    let probed = with_probes(&promela, |line| (line == "step").then(|| print.clone()));
    let mut found =
        Pan::build(&probed, &["-DPRINTF", &format!("-DSTEPS={}", levels.len())]).search().unwrap();
    found.retain(|line| line.starts_with("after "));
    assert_eq!(expected.difference(&found).next(), None, "SPIN misses this state of {names:?}");
    assert_eq!(found.difference(&expected).next(), None, "only SPIN has this state of {names:?}");
    Some(())
}

/// What can be seen after each step, for as many steps as are cheap to list.
fn levels(start: World, see: impl Fn(&World) -> String) -> Option<Vec<BTreeSet<String>>> {
    let rules = Rules { actions: Actions::Any, ..Rules::default() };
    let mut explorer = Explorer::new(&start, rules, Limits { branching: 2000, ..Limits::default() }).ok()?;
    let (mut worlds, mut levels, mut work) = (vec![start], Vec::new(), 0);
    'steps: while levels.len() < 12 {
        let mut next = BTreeMap::new();
        for world in worlds.iter().filter(|world| world.ended().is_none() && Breach::all(world).is_empty()) {
            let Ok(successors) = explorer.successors(world) else { break 'steps };
            work += successors.len();
            let is_last = work > 4000 || successors.iter().any(|successor| is_large(&successor.world));
            next.extend(successors.into_iter().map(|successor| (successor.key, successor.world)));
            if is_last {
                break 'steps;
            }
        }
        worlds = next.into_values().collect();
        levels.push(worlds.iter().map(&see).collect());
    }
    (!levels.is_empty()).then_some(levels)
}

/// Whether an amount nears the lowest cap that an export may have.
fn is_large(world: &World) -> bool {
    let model = model::compiled(world.program());
    let mut holders = model.graph.nodes.ids().filter(|&node| model.graph.nodes[node].holds());
    holders.any(|node| reading::state(world).amount(model, node, Row::TOP) > 150)
}
