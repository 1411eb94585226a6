//! Random models and players, over the whole language.

use std::collections::BTreeSet;

use micromach::tooling::{graph, model, reading};
use micromach::{ChangeKind, Error, Policy, Report, World};
use micromach_testkit::{Case, Features, Player, Shape, assert_same_state, for_each_seed};

use crate::support::*;

const STEPS: usize = 20;

fn for_each_case(count: u64, mut check: impl FnMut(&Case)) {
    for_each_seed(count, Shape::varied, &mut check);
    for_each_seed(count, Shape::game, check);
}

/// Another version of a case's model, with other features and other rows in its tables.
fn next_version(case: &Case, left_out: Features) -> Case {
    let shape = if case.shape.features.intersects(Features::GAMES) { Shape::game } else { Shape::varied };
    let mut next = Case::new(case.seed, shape(case.seed + 1).without(left_out));
    next.reverse_rows();
    next
}

fn world_of(case: &Case) -> World {
    let mut world = case.world([Policy::Fair, Policy::Ordered][case.seed as usize % 2]);
    case.program.nodes().step_by(3).for_each(|node| world.watch(node.handle()).unwrap());
    world
}

fn play(player: &mut Player, world: &mut World) {
    for _ in 0..STEPS / 2 {
        player.actions(world).into_iter().for_each(|action| _ = action.apply(world));
        world.step().unwrap();
    }
    player.actions(world).into_iter().for_each(|action| _ = action.apply(world));
}

/// Plays two worlds alike, but interrupts one before every call. Nothing may show it.
fn check_interruption(interrupt: fn(&mut World)) {
    for_each_case(100, |case| {
        let (mut whole, mut cut, mut player) = (world_of(case), world_of(case), case.player());
        for _ in 0..STEPS {
            let actions = player.actions(&whole);
            for action in actions.into_iter().map(Some).chain([None]) {
                interrupt(&mut cut);
                let [expected, found] = [&mut whole, &mut cut].map(|world| {
                    events(world);
                    let result = match action {
                        Some(action) => action.apply(world),
                        None => world.step().map(|()| None),
                    };
                    (result, events(world), world.state_hash())
                });
                assert_same_state(&whole, &cut);
                assert_eq!(found, expected, "{action:?}");
            }
        }
    });
}

#[test]
fn a_run_cut_by_saves_equals_the_whole_run() {
    check_interruption(|world| {
        let save = world.save().unwrap();
        world.load(&save).unwrap();
        assert_eq!(world.save().unwrap(), save);
    });
}

#[test]
fn a_run_cut_by_reloads_equals_the_whole_run() {
    check_interruption(|world| _ = world.reload(&world.program().clone()).unwrap());
}

#[test]
fn a_run_that_mispredicts_and_rewinds_equals_the_whole_run() {
    check_interruption(|world| {
        let frame = snapshot(world);
        let guesses = Player::new(world.state_hash(), world.program()).actions(world);
        guesses.into_iter().for_each(|action| _ = action.apply(world));
        run(world, 2);
        world.restore(&frame).unwrap();
    });
}

/// Random models draw on the same few names, so much of one carries into the next, in odd ways.
#[test]
fn any_state_goes_into_any_model_alike_by_load_and_reload() {
    for_each_case(200, |case| {
        // A huge amount may become that many instances, which only the budget bounds.
        let options = world_of(case).options();
        let mut world =
            World::new(&case.program, options.memory_budget(options.memory_budget.min(1 << 18))).unwrap();
        play(&mut case.player(), &mut world);
        let next = next_version(case, Features::empty());
        let (save, report) = (world.save().unwrap(), world.reload(&next.program));
        let loaded = World::from_save_with_budget(&next.program, &save, 0, world.options().memory_budget);
        if let Err(Error::ForeignSave) = loaded {
            return assert!(
                case.program.nodes().all(|old| next.program.nodes().all(|new| new.handle() != old.handle()))
            );
        }
        assert_eq!(report.as_ref(), loaded.as_ref().map(|(_, report)| report));
        let Ok((mut loaded, _)) = loaded else {
            assert!(matches!(report, Err(Error::OverBudget { .. })));
            return assert_eq!(world.save().unwrap(), save);
        };
        world.restore(&snapshot(&world)).unwrap();
        play(&mut next.player(), &mut world);
        play(&mut next.player(), &mut loaded);
        assert_same_state(&world, &loaded);
        assert_same_state(&world, &through_a_save(&world, &next.program).0);
        assert_eq!(through_a_save(&world, &next.program).0.save(), loaded.save());
    });
}

/// Every cell of every table, with the remainders left out.
fn cells(world: &World) -> Vec<Vec<i64>> {
    let (model, state) = (model::compiled(world.program()), reading::state(world));
    let tables = state.tables.iter().zip(&model.layout.tables);
    let columns = tables.flat_map(|(rows, layout)| {
        (0..layout.columns)
            .filter(|column| !layout.remainders.contains(column))
            .map(|it| rows.column(it).to_vec())
    });
    columns.collect()
}

#[test]
fn any_state_comes_back_from_an_empty_model_but_for_requests_and_remainders() {
    for_each_case(200, |case| {
        let mut world = world_of(case);
        play(&mut case.player(), &mut world);
        let before = cells(&world);
        change(&mut world, "");
        assert_eq!(change(&mut world, ""), NOTHING);
        migrate(&mut world, &case.program);
        assert_eq!((cells(&world), parked(&world)), (before, vec![]));
    });
}

/// The other model takes over some amounts, as other kinds, and parks the rest.
#[test]
fn what_a_visit_to_any_model_changes_is_reported() {
    let shape = |seed: u64| if seed % 5 < 3 { Shape::varied(seed) } else { Shape::game(seed) };
    for_each_seed(
        400,
        |seed| shape(seed).without(Features::TIGHT_BUDGET | Features::HUGE),
        |case| {
            let mut world = world_of(case);
            play(&mut case.player(), &mut world);
            let amounts = |world: &World| {
                let (model, state) = (model::compiled(world.program()), reading::state(world));
                let holders =
                    model.graph.nodes.entries().filter(|(_, node)| node.holds() || node.action.is_some());
                let column = |(id, node): (_, &graph::Node)| {
                    (
                        model.graph.node_path(id),
                        state.tables[node.table].column(model.layout.nodes[id].amount).to_vec(),
                    )
                };
                holders.map(column).collect::<Vec<_>>()
            };
            let before = amounts(&world);
            let other = next_version(case, Features::HUGE);
            let reports = [&other.program, &case.program].map(|program| world.reload(program).unwrap());
            let changes = reports.iter().flat_map(Report::changes);
            // An amount may be rounded on its way into or out of a real pool.
            let told: Vec<_> = changes
                .filter(|it| {
                    matches!(it.kind(), ChangeKind::Retuned | ChangeKind::Dropped)
                        || it.to_string().contains("a real pool")
                })
                .collect();
            for (then, now) in before.iter().zip(amounts(&world)) {
                assert!(
                    *then == now || told.iter().any(|it| it.path() == now.0),
                    "{then:?} is {now:?} after {told:?}"
                );
            }
        },
    );
}

#[test]
fn the_order_of_a_table_does_not_matter_to_a_save() {
    for_each_seed(
        100,
        |seed| Shape::game(seed).with(Features::CHOICES | Features::FAMILIES),
        |case| {
            let (mut world, mut reversed) = (world_of(case), Case::new(case.seed, case.shape));
            reversed.reverse_rows();
            play(&mut case.player(), &mut world);
            let hash = world.state_hash();
            let report = migrate(&mut world, &reversed.program);
            let harmless = [ChangeKind::AboveMax, ChangeKind::BelowMin];
            assert!(report.changes().iter().all(|it| harmless.contains(&it.kind())), "{report}");
            assert_eq!(world.state_hash(), hash);
        },
    );
}

/// A model's text with a prefix on the name of each node and instance, and the moves that say so.
fn renamed(case: &Case) -> String {
    let graph = &model::compiled(&case.program).graph;
    let nodes = graph.nodes.iter().map(|node| (node.scope, &*node.name));
    let declared = graph.scopes.entries().filter(|&(id, scope)| graph.tables[scope.table].scope != id);
    let named = nodes
        .chain(declared.map(|(_, scope)| (scope.parent, &*scope.name)))
        .map(|(scope, name)| (scope, name.split(['.', '[']).next().unwrap()))
        .filter(|&(_, name)| name != "self" && !name.is_empty());
    let named: BTreeSet<_> = named.map(|(scope, name)| (&*graph.scopes[scope].definition, name)).collect();
    let is_in_name = |letter: char| letter.is_alphanumeric() || letter == '_';
    let rename = |part: &str| {
        let word = part.trim_end_matches(|letter| !is_in_name(letter));
        format!("{}{part}", if named.iter().any(|&(_, name)| name == word) { "new_" } else { "" })
    };
    let mut text: String = case.text.split_inclusive(|letter| !is_in_name(letter)).map(rename).collect();
    for (definition, name) in &named {
        let moves = format!("moved {name} to old_{name}  moved old_{name} to new_{name}");
        text += &if definition.is_empty() {
            format!("\n{moves}")
        } else {
            format!("\nmodify {definition} {{ {moves} }}")
        };
    }
    text
}

#[test]
fn renaming_everything_keeps_everything() {
    for_each_case(200, |case| {
        let mut world = world_of(case);
        play(&mut case.player(), &mut world);
        let before = world.try_clone().unwrap();
        let report = migrate(&mut world, &compile_with(&renamed(case), &case.files));
        let harmless = [ChangeKind::Renamed, ChangeKind::AboveMax, ChangeKind::BelowMin];
        assert!(report.changes().iter().all(|it| harmless.contains(&it.kind())), "{report}");
        assert_same_state(&before, &world);
    });
}
