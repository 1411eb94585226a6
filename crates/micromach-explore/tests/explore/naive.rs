//! On random models with actions, the search reaches just what trying everything by the public API does.

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use micromach::{Argument, Node, World};
use micromach_explore::{Actions, Limits, Rules, Search, StateGraph, StateId, Wanted, verify};

use crate::{search, world};

const DEPTH: usize = 4;
const POOLS: [&str; 6] = ["a", "b", "fuel", "rest", "cart", "rats"];
/// Stands for a coin that `toss` throws. The naive search cannot steer dice, so there it is a pool that it sets.
const COIN: &str = "COIN";

fn one_of<'a>(rng: &mut Rng, options: &[&'a str]) -> &'a str {
    options[rng.usize(..options.len())]
}

fn value(rng: &mut Rng) -> String {
    let others =
        ["1", "2", "mod(now, 3)", "(now > 2)", "[2, 0, 1][mod(a, 3)]", "greatest(rats.self)", "fuel / 2"];
    let options = if rng.bool() { &POOLS[..] } else { &others };
    one_of(rng, options).to_owned()
}

fn command(rng: &mut Rng, depth: u32) -> String {
    let (from, to, amount) = (one_of(rng, &POOLS), one_of(rng, &POOLS), value(rng));
    match rng.u32(..if depth < 2 { 11 } else { 7 }) {
        0 => format!("{from} -{amount}-> {to}"),
        1 | 2 => format!("any source -{amount}-> {to}"),
        3 => format!("any {from} -{amount}-> drain"),
        4 => format!("set {} = {amount} - 1", one_of(rng, &POOLS[..4])),
        5 => format!("reset {to}"),
        6 => format!("require {amount} != {}", value(rng)),
        7 => format!(
            "if {amount} > 1 {{ {} }} else {{ {} }}",
            command(rng, depth + 1),
            command(rng, depth + 1)
        ),
        8 => format!("try {{ {} }} else {{ {} }}", block(rng, depth + 1), command(rng, depth + 1)),
        9 => format!("pick r{depth} in rats by -r{depth}.self {{ r{depth}.self --> drain }}"),
        _ => format!("try {{ new n{depth} in rats }}"),
    }
}

fn block(rng: &mut Rng, depth: u32) -> String {
    (0..rng.u32(1..3)).map(|_| command(rng, depth) + "  ").collect()
}

/// No two nodes compete in a phase, so a step has one outcome for each side of the coin.
fn model(rng: &mut Rng) -> String {
    let mut body = || block(rng, 0);
    let mut text = format!(
        "Rat {{ pool self at 2 }}   pool rats of Rat at 1 max 2   pool luck
        pool a at 1 max 3   pool b min -1 max 2   real pool fuel at 0.5 max 2   timer rest at 1 max 3   delay cart by 2
        action later {{ {} }}   source well  well --> b
        user action toss {{ if {COIN} {{ {} }} else {{ {} }} }}
        user action feed(rat in rats, n in 1..2) {{ rat.self -n-> drain   {} }}
        auto action tick every 2 {{ {} }}\n",
        body(), body(), body(), body(), body()
    );
    let extras = [
        "toss .*.> later",
        "feed .*.> well",
        "well .*.> later",
        "tick .*.> well",
        "later .*.> tick",
        "a .> 0.> toss",
        "auto any source sun  sun -0.75-> fuel",
        "auto all drain shed  cart --> shed  shed .*.> later",
    ];
    text.extend(extras.iter().filter(|_| rng.bool()).flat_map(|extra| [extra, "\n"]));
    text
}

fn sight(world: &World) -> String {
    let rats = world.instances(Node::from_path("rats")).unwrap();
    let health: Vec<_> = rats.map(|rat| world.get(Node::from_path("rats.self").of(rat)).unwrap()).collect();
    format!("{:?} {health:?}", POOLS.map(|pool| world.get_big(Node::from_path(pool)).unwrap()))
}

/// Every world that one transition can make of this one.
fn naive_successors(before: &World, fire: bool) -> Vec<World> {
    let [toss, feed, luck, rats] = ["toss", "feed", "luck", "rats"].map(Node::from_path);
    let mut found = Vec::new();
    let mut attempt = |coin: i64, play: &dyn Fn(&mut World) -> bool| {
        let mut world = before.try_clone().unwrap();
        world.set(luck, coin).unwrap();
        found.extend(play(&mut world).then_some(world));
    };
    attempt(0, &|world| world.step().is_ok());
    for coin in 0..2 {
        attempt(coin, &|world| world.activate(toss).and_then(|()| world.step()).is_ok());
        attempt(coin, &|world| fire && world.fire(toss, 1).unwrap().count == 1);
    }
    for (rat, n) in before.instances(rats).unwrap().flat_map(|rat| [(rat, 1), (rat, 2)]) {
        attempt(0, &|world| world.fire_with(feed, &[rat.into(), Argument::Whole(n)], 1).unwrap().count == 1);
    }
    found
}

/// What can be seen after each number of transitions.
fn naive_levels(model: &str, fire: bool) -> Vec<BTreeSet<String>> {
    let (mut worlds, mut levels) = (vec![world(&model.replace(COIN, "luck"))], Vec::new());
    for _ in 0..DEPTH {
        let next = worlds.iter().flat_map(|world| naive_successors(world, fire));
        worlds = BTreeMap::from_iter(next.map(|world| (world.state_hash(), world))).into_values().collect();
        levels.push(worlds.iter().map(sight).collect());
    }
    levels
}

#[test]
fn the_graph_and_the_verdict_are_those_of_a_naive_search() {
    let (mut sights, mut violations) = (0, 0);
    for seed in micromach_testkit::seeds(40) {
        let (text, fire) = (model(&mut Rng::with_seed(seed)), seed % 2 == 0);
        let (expected, text) = (naive_levels(&text, fire), text.replace(COIN, "chance(0.5)"));
        let rules = Rules { actions: Actions::Any, fire, progress: false };
        let search = Search { rules, ..search(Limits { steps: DEPTH as u64, ..Limits::default() }) };

        let (graph, _) = StateGraph::build_part(&world(&text), &search, &[]).unwrap();
        let mut states = BTreeSet::from([StateId::FIRST]);
        for (depth, expected) in expected.iter().enumerate() {
            states = states.iter().flat_map(|&state| graph.edges(state)).map(|edge| edge.target).collect();
            let mut seen = BTreeSet::new();
            graph.visit(states.iter().copied(), |_, world| seen.extend([sight(world)])).unwrap();
            assert_eq!(&seen, expected, "seed {seed}, after {} transitions of\n{text}", depth + 1);
            sights += seen.len();
        }

        // With firings, `verify` prefers a play that has none to a shorter one.
        if !fire {
            let verdict =
                verify(&world(&format!("{text} assert fed : a == 1 \"\"")), &search, Wanted::First).unwrap();
            let shortest =
                expected.iter().position(|level| level.iter().any(|sight| !sight.starts_with("[1,")));
            let found = verdict.violations.first().map(|violation| violation.trace.transitions.len() - 1);
            assert_eq!(found, shortest, "seed {seed}\n{text}");
            violations += usize::from(found.is_some());
        }
    }
    assert!(sights > 1000 && violations > 5, "{sights} sights, {violations} violations");
}
