//! The engine does what the reference does: the same state, events and faults.

use arbitrary::Unstructured;
use micromach::tooling::reference;
use micromach::{Error, Event, EventKind, Options, Policy, Program, Source, World};
use micromach_testkit::{Action, Case, Features, Player, Shape, assert_same_state};

use crate::MEMORY_BUDGET;

const STEPS: u32 = 12;

/// Plays a model on both, under both policies. The bytes are its text, or, after a first byte of 0, the seed
/// and shape of a random model.
pub fn engine(input: &[u8]) {
    let (program, options) = match input {
        [0, choices @ ..] => {
            let case = random_case(&mut Unstructured::new(choices)).expect("missing bytes count as zeros");
            (case.program, case.options)
        }
        text => {
            let Ok(program) = Program::compile(&[Source::new("fuzz.mm", text)]) else { return };
            let options = Options::default().seed(text.len() as u64).event_capacity(1 << 14);
            (program, options.memory_budget(MEMORY_BUDGET))
        }
    };
    play_on_both(&program, options);
}

pub(crate) fn play_on_both(program: &Program, options: Options) {
    for policy in [Policy::Fair, Policy::Ordered] {
        match World::new(program, options.policy(policy)) {
            Ok(world) => play(world),
            Err(error) => assert!(matches!(error, Error::OverBudget { .. }), "{error:?}"),
        }
    }
}

fn random_case(choices: &mut Unstructured<'_>) -> arbitrary::Result<Case> {
    let (seed, core, size) =
        (choices.arbitrary()?, choices.arbitrary::<u32>()?, choices.int_in_range(0..=2)?);
    let games = u64::from(choices.arbitrary::<u16>()?) * Features::FAMILIES.bits();
    let features = Features::from_bits_truncate(u64::from(core) & Features::CORE.bits() | games);
    let shape = match size {
        0 => Shape { features, ..Shape::EVERYTHING },
        1 => Shape::VILLAGE.with(features),
        // Enough rows to fill some vectors, and few enough for the reference to be quick.
        _ => Shape { instances: 150, ..Shape::CROWD }.with(features).without(Features::NESTED),
    };
    Ok(Case::new(seed, shape))
}

fn play(mut engine: World) {
    let (program, seed) = (engine.program().clone(), engine.options().seed);
    // The engine may leave out work that nobody watches, so it is tried with none, all and some.
    if let every @ 1.. = seed as usize % 4 {
        program.nodes().step_by(every).for_each(|node| engine.watch(node.handle()).unwrap());
    }
    let (mut reference, mut player) = (engine.try_clone().unwrap(), Player::new(seed, &program));
    for step in 0..STEPS {
        for action in player.actions(&reference) {
            let action = match action {
                // Many at once may be done in bulk.
                Action::Fire(node, arguments, times) if step % 3 == 2 => {
                    Action::Fire(node, arguments, 9 * times)
                }
                other => other,
            };
            act(action, &mut engine, &mut reference);
            assert_alike(&mut engine, &mut reference, &format!("{action:?}"));
        }
        assert_eq!(engine.step(), reference::step(&mut reference, &mut ()));
        assert_alike(&mut engine, &mut reference, "a step");
    }
}

fn act(action: Action, engine: &mut World, reference: &mut World) {
    let Action::Fire(node, arguments, _) = action else {
        return assert_eq!(action.apply(engine), action.apply(reference), "{action:?}");
    };
    let expected = action.apply_by_reference(reference);
    let first_refusal = expected.map(|firing| firing.filter(|firing| firing.count == 0)?.refusal);
    assert_eq!(engine.can_fire_with(node, &arguments), first_refusal, "asking before {action:?}");
    assert_eq!(action.apply(engine), expected, "{action:?}");
}

fn assert_alike(engine: &mut World, reference: &mut World, after: &str) {
    assert_same_state(engine, reference);
    assert_eq!(engine.faults(), reference.faults(), "the faults after {after}");
    let (ours, theirs) = (take_events(engine), take_events(reference));
    // What a full queue leaves out depends on the order of events.
    if engine.dropped_events() + reference.dropped_events() == 0 {
        assert_eq!(ours, theirs, "the events after {after}");
    }
    engine.clear_faults();
    reference.clear_faults();
}

/// The events in a fixed order, since theirs within a step is not promised. Neither is how often a fault is
/// told, so faults are compared by their flags.
fn take_events(world: &mut World) -> Vec<Event> {
    let events = std::iter::from_fn(|| world.poll_event());
    let mut events: Vec<_> = events.filter(|event| !matches!(event.kind, EventKind::Fault(_))).collect();
    events.sort_by_cached_key(|event| (event.node, event.instance, format!("{:?}", event.kind)));
    events
}
