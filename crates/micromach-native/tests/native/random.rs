//! Random models with a random player.

use micromach::{Node, Options, Period, Policy, World};
use micromach_native::Library;
use micromach_testkit::{Case, Features, Shape, compile, metered};

use crate::play::{everything, for_each_case, play, play_well, policy_of};
use crate::twins::{PLAIN, Programs, Twins};

fn agrees(case: &Case, steps: u64) {
    play_well(case, &Programs::new(&case.program, policy_of(case)), policy_of(case), steps);
}

#[test]
fn with_some_features() {
    for_each_case(16, Shape::varied, |case| agrees(case, 15));
}

#[test]
fn games() {
    for_each_case(16, Shape::game, |case| agrees(case, 15));
}

#[test]
fn with_every_construct_under_both_policies() {
    for_each_case(4, everything, |case| {
        let programs = Programs::from_source(&case.program, &PLAIN, &Library::source(&case.program, None));
        [Policy::Ordered, Policy::Fair].into_iter().for_each(|policy| play_well(case, &programs, policy, 10));
    });
}

#[test]
fn actions_that_reckon() {
    let features = (Features::GAMES | Features::FORMULAS | Features::LINEAR | Features::DICE | Features::MIN)
        | (Features::SHARES | Features::BONUS | Features::DYNAMIC_MAX | Features::USERS);
    let shape = |seed| Shape { features, nodes: 5, members: 0, instances: 0 }.with_some(Features::HUGE, seed);
    for_each_case(16, shape, |case| agrees(case, 25));
}

#[test]
fn actions_that_churn_nested_pools() {
    let features = (Features::ACTIONS | Features::PARAMETERS | Features::FOLDS | Features::SUMS)
        | (Features::SPAWNED | Features::NESTED | Features::TURNOVER);
    let some = Features::GAMES
        | Features::DICE
        | Features::TRIGGERS
        | Features::COMPUTED_AT
        | Features::TIGHT_BUDGET;
    let shape = |seed| Shape { features, nodes: 4, members: 4, instances: 12 }.with_some(some, seed);
    for_each_case(16, shape, |case| agrees(case, 15));
}

#[test]
fn with_totals() {
    for_each_case(6, Shape::game, |case| {
        let (policy, program) = (policy_of(case), metered(&case.program));
        let mut twins = Twins::new(&Programs::new(&program, policy), case.options.policy(policy));
        play(&mut twins, &mut case.player(), 15);
        twins.call("catching up", |world| world.advance(100, u64::MAX)).unwrap();
    });
}

#[test]
fn code_is_only_for_the_totals_that_it_was_exported_with() {
    let program = compile("auto source mine  pool gold  pool ore  mine --> gold  mine -2-> ore");
    let with = |paths: &[&str]| {
        program.with_totals(&paths.iter().map(|it| Node::from_path(it)).collect::<Vec<_>>()).unwrap()
    };
    let source = Library::source(&with(&["gold", "ore"]), Some(Policy::Fair));
    for (paths, fits) in [(&[][..], false), (&["gold"], false), (&["ore", "gold", "ore"], true)] {
        let program = with(paths);
        assert_eq!(PLAIN.load(&source).unwrap().attach(&program).is_ok(), fits);
        let mut world = World::new(&program, Options::default()).unwrap();
        world.step().unwrap();
        assert_eq!(world.is_native(), fits);
        let earned = world.total(Node::from_path("gold"), Period::Running).map(|it| it.earned.whole());
        assert_eq!(earned.ok(), (!paths.is_empty()).then_some(1));
    }
}

#[test]
fn villages() {
    for_each_case(4, |seed| Shape::VILLAGE.with_some(Features::CORE, seed), |case| agrees(case, 25));
}

#[test]
fn crowds() {
    let shape =
        |seed| Shape { instances: 90, ..Shape::CROWD }.with_some(Features::all() - Features::NESTED, seed);
    for_each_case(6, shape, |case| agrees(case, 4));
}

#[test]
fn through_saves_rollback_transactions_and_catching_up() {
    for_each_case(8, Shape::game, |case| {
        let policy = policy_of(case);
        let mut twins = Twins::new(&Programs::new(&case.program, policy), case.options.policy(policy));
        let mut player = case.player();
        for round in 0..8 {
            let save = twins.call("a save", |world| world.save()).unwrap();
            let mut frame = vec![0; twins.native.snapshot_size()];
            twins.native.snapshot(&mut frame).unwrap();
            play(&mut twins, &mut player, 3);
            match round % 4 {
                0 => twins.call("a rollback", |world| world.restore(&frame)),
                1 => twins.call("a load", |world| world.load(&save).map(drop)),
                2 => twins.call("a clone", |world| world.try_clone().map(|clone| *world = clone)),
                _ => twins.call("catching up", |world| world.advance(40, u64::MAX).map(drop)),
            }
            .unwrap();
            play(&mut twins, &mut player, 2);

            let hash = twins.native.state_hash();
            twins.call("a begin", World::begin).unwrap();
            player.actions(&twins.interpreted).into_iter().for_each(|action| twins.act(action));
            play(&mut twins, &mut player, round % 2);
            twins.call("an undo", World::undo).unwrap();
            assert_eq!(twins.native.state_hash(), hash);
        }
    });
}

#[test]
fn through_hot_reloads() {
    for_each_case(4, Shape::game, |case| {
        let (policy, other) = (policy_of(case), Case::new(case.seed + 1, case.shape));
        let versions = [case, &other].map(|case| (case, Programs::new(&case.program, policy)));
        let mut twins = Twins::new(&versions[0].1, case.options.policy(policy));
        twins.watch(2);
        for (case, programs) in versions.iter().cycle().take(6) {
            if twins.reload(programs) {
                play(&mut twins, &mut case.player(), 5);
            }
        }
    });
}

#[test]
fn nothing_is_allocated() {
    // Without a `max`, an instance pool may outgrow any reserve.
    let shape = |seed| Shape::game(seed + 1000).without(Features::TIGHT_BUDGET);
    for_each_case(8, shape, |case| {
        let (policy, mut player) = (policy_of(case), case.player());
        let program = Programs::new(&case.program, policy).native;
        let mut world = World::new(&program, case.options.policy(policy)).unwrap();
        for node in program.nodes() {
            node.definition().inspect(|_| world.reserve(node.handle(), 300).unwrap());
            if case.seed.is_multiple_of(2) {
                world.watch(node.handle()).unwrap();
            }
        }
        for step in 1..=20 {
            let actions = player.actions(&world);
            let counted = allocation_counter::measure(|| {
                actions.iter().for_each(|action| _ = action.apply(&mut world));
                world.step().unwrap();
            });
            assert_eq!(counted.count_total, 0, "in step {step}, or in {actions:?}");
        }
        assert!(world.is_native());
    });
}
