//! Leaving out actions and orders that bring nothing new changes neither the outcomes nor their order.

use micromach::tooling::reading;
use micromach::{Options, Policy, World};
use micromach_testkit::{Features, Shape, compile, for_each_seed};

use super::{Flow, Outcome, Setting, Stepper};
use crate::testing::{for_each_market, wander};
use crate::{Action, Actions, Limit, Limits};

/// Each state that a step can lead to, with the first action that does.
fn outcomes(
    stepper: &mut Stepper,
    state: &[u64],
    every_action: bool,
) -> Result<Vec<(Vec<u64>, Action)>, Limit> {
    let (setting, mut found) = (stepper.setting.clone(), Vec::<(Vec<u64>, Action)>::new());
    stepper.load(state)?;
    _ = stepper.steps(Actions::Any, every_action, &mut (), &mut |outcome: Outcome<'_, ()>| {
        let mut words = Vec::new();
        setting.packer.pack(reading::state(outcome.world), &mut words);
        if found.iter().all(|(known, _)| *known != words) {
            found.push((words, outcome.action.clone()));
        }
        Flow::Continue(())
    })?;
    Ok(found)
}

/// Gives the number of states in which runs were spared.
fn compare(start: &World, seed: u64, most_states: usize) -> u32 {
    let setting = Setting::new(start, Limits { branching: 500, ..Limits::default() }, &[]);
    let (mut stepper, mut spared) = (Stepper::new(&setting, start).unwrap(), 0);
    wander(setting.packed(start), seed, most_states, |state| {
        let Ok(expected) = outcomes(&mut stepper, state, true) else { return Vec::new() };
        let work = stepper.work();
        assert_eq!(outcomes(&mut stepper, state, false).as_ref(), Ok(&expected));
        spared += u32::from(stepper.work() < work);
        expected.into_iter().map(|(next, _)| next).collect()
    });
    spared
}

#[test]
fn any_model_has_the_outcomes_of_every_action() {
    let shape = |seed| {
        Shape { nodes: 7, members: 4, instances: 2, ..Shape::varied(seed) }
            .with_some(Features::GAMES, seed)
            .with(Features::USERS)
            .without(Features::TIGHT_BUDGET)
    };
    let mut spared = 0;
    for_each_seed(200, shape, |case| spared += compare(&case.world(Policy::Fair), case.seed, 6));
    assert!(spared > 30, "{spared}");
}

#[test]
fn a_market_has_the_outcomes_of_every_action() {
    let mut spared = 0;
    for_each_market(200, |start, seed| spared += compare(start, seed, 60));
    assert!(spared > 500, "{spared}");
}

#[test]
fn a_turn_that_cannot_pay_may_still_change_a_remainder() {
    let model = "pool gold  pool wood at 5  user all drain buy  gold --> buy  wood -carry 0.25-> buy";
    let start = World::new(&compile(model), Options::default()).unwrap();
    let setting = Setting::new(&start, Limits::default(), &[]);
    let mut stepper = Stepper::new(&setting, &start).unwrap();
    assert_eq!(outcomes(&mut stepper, &setting.packed(&start), false).unwrap().len(), 2);
}
