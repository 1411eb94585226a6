//! No proof disagrees with the search, or with play.

use fastrand::Rng;
use micromach::tooling::graph::{Domain, Kind, When};
use micromach::tooling::number::Value;
use micromach::tooling::{model, reading};
use micromach::{Argument, Options, Policy, Source, World};
use micromach_explore::{Limits, Member, Quarry, Search, StateGraph, find_exploit};
use micromach_prove::{Hunt, Prover};
use micromach_testkit::{Case, Features, Shape, compile_with, for_each_seed, seeds};

use crate::{RULES, node, parties, shops, world};

fn search(states: u64) -> Search {
    let limits = Limits { states, branching: 300, work: 1_000 * states, ..Limits::default() };
    Search { rules: RULES, limits, threads: 1, ..Search::default() }
}

/// How the claims of a test came out.
#[derive(Debug, Default)]
struct Score {
    proved: usize,
    refuted: usize,
}

/// Some linear and other expressions over the pools of a model.
fn measures(start: &World, rng: &mut Rng) -> Vec<String> {
    let graph = &model::compiled(start.program()).graph;
    let holders = graph.nodes.entries().filter(|(_, node)| node.holds() && node.kind != Kind::Choice);
    let mut measures = Vec::from_iter(holders.map(|(id, node)| match graph.tables[node.table].pool {
        Some(_) => {
            format!("{}({})", ["sum", "sum", "greatest", "least"][rng.usize(..4)], graph.node_path(id))
        }
        None => graph.node_path(id),
    }));
    let singles = measures.len();
    measures.push(measures.join(" + ") + " + 0");
    for _ in 0..singles.min(4) {
        let [a, b] = [0; 2].map(|_| measures[rng.usize(..singles)].clone());
        measures.push(match rng.u32(..10) {
            0 => format!("{a} * {b} / 3"),
            1 => format!("floor({a} / ({b} - 1))"),
            2 => format!("ceil(1.5 ^ {a}) - min({b}, 2)"),
            3 => format!("mod({a}, 3) + abs({b} - 2) + round(sqrt({b}))"),
            _ => format!("{a} + {} * {b}", rng.i32(-2..6)),
        });
    }
    rng.shuffle(&mut measures);
    measures.truncate(5);
    measures
}

/// Claims, of each measure, the bounds that `visit` sees it keep and bounds that it sees it break.
fn check_claims(
    text: &str,
    files: &[(&str, String)],
    seed: u64,
    visit: impl Fn(&World, &mut dyn FnMut(&World)),
    score: &mut Score,
) {
    let start = |program| World::new(&program, Options::default()).unwrap();
    let plain = compile_with(text, files);
    let measures = measures(&start(plain.clone()), &mut Rng::with_seed(seed));
    let probes: Vec<_> = measures.iter().map(|measure| Source::new("measure", measure.as_str())).collect();
    let mut seen = vec![None::<[Value; 2]>; measures.len()];
    let mut is_false =
        vec![false; plain.assertions().count().max(model::compiled(&plain).graph.assertions.len())];
    visit(&start(model::with_probes(&plain, &probes).unwrap()), &mut |world| {
        for (index, seen) in seen.iter_mut().enumerate() {
            let (value, [low, high]) =
                (reading::probe(world, index), seen.get_or_insert([reading::probe(world, index); 2]));
            *low = if value.compare(*low).is_lt() { value } else { *low };
            *high = if value.compare(*high).is_gt() { value } else { *high };
        }
        micromach_explore::Breach::all(world)
            .iter()
            .for_each(|breach| is_false[breach.assertion.0 as usize] = true);
    });
    let mut claims = String::new();
    for (index, (measure, ends)) in measures.iter().zip(seen).enumerate() {
        for (end, sign) in
            ends.into_iter().flatten().zip([">", "<"]).filter_map(|(end, sign)| Some((end.as_whole()?, sign)))
        {
            claims +=
                &format!("assert kept{index}{} : {measure} {sign}= ({end}) \"\"\n", u8::from(sign == "<"));
            claims +=
                &format!("assert broken{index}{} : {measure} {sign} ({end}) \"\"\n", u8::from(sign == "<"));
            score.refuted += 1;
        }
    }
    let claimed = start(compile_with(&format!("{text}\n{claims}"), files));
    let graph = &model::compiled(&plain).graph;
    for proof in Prover::new(&claimed).unwrap().assertions() {
        let is_broken = graph
            .assertions
            .iter()
            .zip(&is_false)
            .any(|(it, is_false)| *is_false && graph.path(it.scope, &it.name) == proof.path);
        assert!(!proof.path.starts_with("broken") && !is_broken, "seed {seed}: {proof:?}\n{text}\n{claims}");
        score.proved += 1;
    }
}

/// Every state, or none if there are many.
fn every_state(start: &World, see: &mut dyn FnMut(&World)) {
    if let Ok(graph) = StateGraph::build(start, &search(500), &[]) {
        graph.visit(graph.states(), |_, world| see(world)).unwrap();
    }
}

/// The states of a few random plays.
fn some_states(start: &World, see: &mut dyn FnMut(&World)) {
    let graph = &model::compiled(start.program()).graph;
    let users: Vec<_> = graph.nodes.ids().filter(|&id| graph.nodes[id].when == When::User).collect();
    for seed in 0..3 {
        let (mut rng, options) = (Rng::with_seed(seed), Options::default().seed(seed).policy(Policy::Fair));
        let mut world = World::new(start.program(), options).unwrap();
        world.mute_events(true);
        for _ in 0..40 {
            see(&world);
            let press = |world: &mut World, rng: &mut Rng| {
                let (node, state) = (*rng.choice(&users)?, reading::state(world));
                let row = rng.choice(Vec::from_iter(state.rows(graph.nodes[node].table)))?;
                let parameters =
                    graph.nodes[node].action.iter().flat_map(|&action| &graph.actions[action].parameters);
                let arguments = parameters.map(|parameter| match parameter.domain {
                    Domain::Whole(low, high) => Some(Argument::Whole(rng.i64(low..=high))),
                    Domain::Instance(pool) => {
                        let rows = Vec::from_iter(state.rows(graph.nodes[pool.node].instances?));
                        state.instance(rng.choice(rows)?).map(Argument::Instance)
                    }
                });
                let (arguments, target) =
                    (arguments.collect::<Option<Vec<_>>>()?, Member { node, row }.target(world));
                if rng.bool() {
                    world.activate(target).ok()
                } else {
                    world.fire_with(target, &arguments, 1).ok().map(drop)
                }
            };
            for _ in 0..rng.u32(..5) {
                press(&mut world, &mut rng);
                see(&world);
            }
            world.step().unwrap();
        }
    }
}

fn small(seed: u64) -> Shape {
    let shape = if seed.is_multiple_of(2) { Shape::game(seed / 2) } else { Shape::varied(seed / 2) };
    Shape { nodes: 6, members: 3, instances: 2, ..shape }.without(Features::TIGHT_BUDGET)
}

/// Long actions have so many ways through them that an unoptimised solver takes seconds.
fn is_quick(case: &Case) -> bool {
    let actions = &model::compiled(&case.program).graph.actions;
    actions.iter().flat_map(|action| action.commands()).count() <= 16
}

#[test]
fn no_claim_is_proved_that_a_play_of_any_model_breaks() {
    let mut score = Score::default();
    for_each_seed(100, small, |case| {
        if is_quick(case) {
            check_claims(&case.text, &case.files, case.seed, some_states, &mut score);
        }
    });
    assert!(score.proved > 200 && score.refuted > 400, "{score:?}");
}

#[test]
fn no_claim_is_proved_that_the_full_search_of_an_economy_refutes() {
    let mut score = Score::default();
    seeds(60).for_each(|seed| check_claims(&shops::model(seed, true), &[], seed, every_state, &mut score));
    assert!(score.proved > 200 && score.refuted > 300, "{score:?}");
}

#[test]
fn no_claim_about_each_instance_is_proved_that_a_play_breaks() {
    let mut own = 0;
    for seed in seeds(80) {
        let text = parties::model(seed);
        check_claims(&text, &[], seed, some_states, &mut Score::default());
        let start = world(&text);
        let reasons = Prover::new(&start).unwrap().assertions().into_iter().flat_map(|proof| proof.reasons);
        own +=
            reasons.filter(|reason| reason.contains(" + ") && reason.ends_with("in each instance")).count();
    }
    assert!(own > 10, "{own}");
}

/// Holds what the structure tells of a pool to the search.
fn check_hunt(start: &World, quarry: Quarry<'_>, states: u64, text: &str, score: &mut Score) {
    let Some(hunt) = Prover::new(start).unwrap().settle(quarry, RULES) else { return };
    match (hunt, find_exploit(start, &search(states), quarry)) {
        (Hunt::Priced(list), Ok(Some(exploit))) => panic!("{text}\n{quarry:?}\n{list:?}\n{}", exploit.trace),
        (Hunt::Found(exploit), Ok(None)) => {
            panic!("{text}\n{quarry:?}\nthe search rules out\n{}", exploit.trace)
        }
        (Hunt::Priced(_), _) => score.proved += 1,
        _ => score.refuted += 1,
    }
}

#[test]
fn no_verdict_on_an_exploit_in_an_economy_disagrees_with_the_search() {
    let mut score = Score::default();
    for seed in seeds(150) {
        let text = shops::model(seed, seed % 3 > 0);
        let start = world(&text);
        let quarry = Quarry { pool: node(&start, "gold"), ignored: &[] };
        check_hunt(&start, quarry, 600, &format!("seed {seed}\n{text}"), &mut score);
    }
    assert!(score.proved > 40 && score.refuted > 10, "{score:?}");
}

#[test]
fn no_verdict_on_an_exploit_in_any_model_disagrees_with_the_search() {
    let mut score = Score::default();
    for_each_seed(
        60,
        |seed| small(seed).with(Features::USERS),
        |case| {
            let (start, graph) = (case.world(Policy::Fair), &model::compiled(&case.program).graph);
            let pools = Vec::from_iter(graph.nodes.ids().filter(|&id| graph.nodes[id].kind == Kind::Pool));
            let mut rng = Rng::with_seed(case.seed);
            let Some(&pool) = rng.choice(&pools).filter(|_| is_quick(case)) else { return };
            let ignored =
                Vec::from_iter(pools.iter().copied().filter(|&other| other != pool && rng.u32(..4) == 0));
            check_hunt(&start, Quarry { pool, ignored: &ignored }, 300, "", &mut score);
        },
    );
    assert!(score.proved > 10, "{score:?}");
}
