//! What holds of random models.

use micromach::{Kind, Options, Policy, World};
use micromach_explore::{
    Actions, Deed, Explorer, Limit, Limits, Recorder, Rules, Search, StateGraph, Trace, Transition, Verdict,
    Wanted, replay, verify,
};
use micromach_testkit::{Action, Case, Features, Shape, compile_with, for_each_seed};

use crate::undivided;

/// A world of another text, which may use the files of a case.
fn world(case: &Case, text: &str) -> World {
    World::new(&compile_with(text, &case.files), Options::default()).unwrap()
}

fn small(seed: u64) -> Shape {
    Shape {
        nodes: 7,
        members: 4,
        instances: 3,
        ..if seed % 2 == 1 { Shape::game(seed / 2) } else { Shape::varied(seed / 2) }
    }
    .without(Features::HUGE | Features::TIGHT_BUDGET)
}

fn flat(seed: u64) -> Shape {
    let shape = Shape { features: Features::ASSERTIONS, nodes: 12, members: 4, instances: 0 };
    shape
        .with_some(Features::all() - Features::ACTIONS, seed)
        .without(Features::SPAWNED | Features::HUGE | Features::TIGHT_BUDGET)
}

fn modest() -> Limits {
    Limits { states: 1_000, steps: 5, branching: 1_000, work: 80_000, ..Limits::default() }
}

fn rules(seed: u64) -> Rules {
    let actions = if seed.is_multiple_of(3) { Actions::One } else { Actions::Any };
    Rules { actions, fire: seed.is_multiple_of(5), progress: false }
}

fn search(case: &Case) -> Search {
    Search { rules: rules(case.seed), limits: modest(), threads: 1, ..Search::default() }
}

/// Plays at random, and shows each transition to `visit` with the worlds before and after it.
fn play(case: &Case, policy: Policy, mut visit: impl FnMut(&World, &Transition, &World)) {
    let (mut world, mut player, mut recorder) =
        (case.world(policy), case.player(), Recorder::new(&case.program));
    for _ in 0..6 {
        for action in player.actions(&world) {
            let before = world.try_clone().unwrap();
            let transition = match action {
                Action::Fire(node, arguments, _) => {
                    recorder.fire(&mut world, node, &arguments).ok().and_then(|(_, fired)| fired)
                }
                Action::Add(pool, change) => {
                    world.add(pool, change).ok().and_then(|()| Transition::setting(&world, pool))
                }
                _ => None,
            };
            transition.inspect(|transition| visit(&before, transition, &world));
        }
        if world.ended().is_some() {
            return;
        }
        let before = world.try_clone().unwrap();
        for action in
            player.actions(&world).into_iter().filter(|action| matches!(action, Action::Activate(_)))
        {
            action.apply(&mut world).unwrap();
        }
        // The step that a game takes is the one checked; the recorded one only names the action.
        let transition = recorder.step(&mut world.try_clone().unwrap()).unwrap();
        world.step().unwrap();
        visit(&before, &transition, &world);
    }
}

#[test]
fn every_run_is_a_path_of_the_graph() {
    let (mut checked, mut with_rivals) = (0, 0);
    for_each_seed(200, small, |case| {
        let mut check = |before: &World, transition: &Transition, after: &World| {
            let fire = matches!(transition.deed, Deed::Fire(_));
            let mut explorer =
                Explorer::new(before, Rules { actions: Actions::Any, fire, progress: false }, modest())
                    .unwrap();
            let (false, Ok(successors)) =
                (matches!(transition.deed, Deed::Set(..)), explorer.successors(before))
            else {
                return;
            };
            let outcomes: Vec<_> =
                successors.iter().filter(|next| next.transition.deed == transition.deed).collect();
            assert!(outcomes.iter().any(|next| next.key == explorer.key(after)), "no edge for\n{transition}");
            (checked, with_rivals) = (checked + 1, with_rivals + usize::from(outcomes.len() > 1));
        };
        [Policy::Fair, Policy::Ordered].into_iter().for_each(|policy| play(case, policy, &mut check));
    });
    assert!(checked > 1000 && with_rivals > 25, "{checked} transitions, {with_rivals} with several outcomes");
}

#[test]
fn the_trace_of_every_run_replays_without_its_seed() {
    let mut replayed = 0;
    for_each_seed(200, small, |case| {
        let mut trace = Trace::default();
        play(case, Policy::Fair, |_, transition, _| trace.transitions.push(transition.clone()));
        let stranger = World::new(&case.program, case.options.seed(!case.seed)).unwrap();
        match replay(&stranger, &trace.to_string(), modest()) {
            Ok(again) => assert_eq!(again.steps(), trace.steps()),
            Err(error) => return assert!(error.limit.is_some(), "{trace}\nline {}: {error}", error.line),
        }
        replayed += 1;
    });
    assert!(replayed > 120, "{replayed}");
}

#[test]
fn every_counter_example_replays() {
    let mut replayed = 0;
    let shape = |seed| small(seed).without(Features::ASSERTIONS);
    for_each_seed(150, shape, |case| {
        let first = case.world(Policy::Fair);
        let pools =
            case.program.nodes().filter(|it| it.kind() == Some(Kind::Pool) && it.instance_pool().is_none());
        let assertions = pools.enumerate().map(|(index, pool)| {
            let (path, value) = (pool.path(), first.get(pool.handle()).unwrap());
            format!("\nassert near{index} : abs({path} - ({value})) < 3 \"\"")
        });
        let start = world(case, &(case.text.clone() + &assertions.collect::<String>()));
        for violation in verify(&start, &search(case), Wanted::All).unwrap().violations {
            let text = violation.trace.to_string();
            let trace =
                replay(&start, &text, Limits::default()).unwrap_or_else(|error| panic!("{text}\n{error}"));
            assert!(trace.breaches.iter().any(|breach| breach.assertion == violation.assertion));
            replayed += usize::from(trace.steps() > 0);
        }
    });
    assert!(replayed > 20, "{replayed}");
}

/// Whether the search went as far as it was asked to.
fn is_whole(verdict: &Verdict) -> bool {
    verdict.undecided.as_ref().is_none_or(|undecided| undecided.limit == Limit::Steps)
}

#[test]
fn a_model_in_pieces_has_the_verdict_of_the_whole() {
    let mut compared = 0;
    for_each_seed(300, flat, |case| {
        let decide = |model: &str| {
            Some(verify(&world(case, model), &search(case), Wanted::All).unwrap()).filter(is_whole)
        };
        let Some(whole) = decide(&undivided(&case.text)) else { return };
        let Some(pieces) = decide(&case.text) else { return };
        let gist = |verdict: &Verdict| {
            let mut violations: Vec<_> =
                verdict.violations.iter().map(|it| (it.path.clone(), it.trace.transitions.len())).collect();
            violations.sort();
            // In a search that is cut short, findings depend on the order within the last level.
            let findings = verdict.findings.iter().filter(|_| verdict.complete).map(ToString::to_string);
            (verdict.complete, verdict.states, violations, findings.collect::<Vec<_>>())
        };
        assert_eq!(gist(&pieces), gist(&whole));
        compared += usize::from(whole.states > 3);
    });
    assert!(compared > 30, "{compared}");
}

#[test]
fn the_number_of_threads_changes_nothing() {
    let mut large = 0;
    for_each_seed(
        60,
        |seed| if seed.is_multiple_of(2) { flat(seed) } else { small(seed) },
        |case| {
            let (start, limits) = (case.world(Policy::Fair), Limits { steps: 12, work: 10_000, ..modest() });
            let [one, three] = [1, 3].map(|threads| {
                let search = Search { threads, limits, ..search(case) };
                let edges = |graph: StateGraph| {
                    let edges: Vec<_> = graph.states().map(|state| graph.edges(state).to_vec()).collect();
                    (edges, graph.labels().to_vec())
                };
                (
                    verify(&start, &search, Wanted::All).unwrap(),
                    StateGraph::build(&start, &search, &[]).map(edges),
                )
            });
            assert_eq!(one, three);
            large += usize::from(one.0.states > 100);
        },
    );
    assert!(large > 1, "{large}");
}
