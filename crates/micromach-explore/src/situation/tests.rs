//! The outcomes that a situation gives are those of the plain reference, in the same order and for the same work.

use std::sync::Arc;

use micromach::tooling::reading;
use micromach::{Options, Policy, World};
use micromach_testkit::{Features, Shape, compile, for_each_seed};

use super::{HEADER, Situations, Survey, Tally};
use crate::pack::Placed;
use crate::step::{Flow, Outcome, Setting, Stepper};
use crate::testing::{for_each_market, wander};
use crate::{Actions, Limit, Limits};

/// The outcomes of a state's steps, and their work.
type Steps = Result<(Vec<Vec<u64>>, Tally, u64), Limit>;

/// Packs some fields of each outcome, or else all of it.
fn by_reference(stepper: &mut Stepper, actions: Actions, fields: Option<&[Placed]>) -> Steps {
    let (setting, mut outcomes, mut free) = (Arc::clone(&stepper.setting), Vec::new(), 0);
    _ = stepper.steps(actions, false, &mut (), &mut |outcome: Outcome<'_, ()>| {
        let (state, mut words) = (reading::state(outcome.world), Vec::new());
        match fields {
            Some(fields) => setting.packer.pack_fields(state, fields, &mut words),
            None => setting.packer.pack(state, &mut words),
        }
        if !outcomes.contains(&words) {
            outcomes.push(words);
        }
        if outcome.action.is_wait() || actions == Actions::Any {
            free = outcomes.len() as u64;
        }
        Flow::Continue(())
    })?;
    let tally = Tally { outcomes: outcomes.len() as u64, free };
    Ok((outcomes, tally, stepper.work()))
}

/// Also counts the states whose outcomes are shifted from another's.
fn by_situation(
    situations: &mut Situations,
    state: &[u64],
    stepper: &mut Stepper,
    shifted: &mut u32,
) -> Steps {
    let mut outcomes = Vec::new();
    let tally = situations.steps(state, stepper, &mut (), |outcome| {
        outcomes.push(outcome.to_vec());
        Ok(())
    })?;
    let entry = situations.entries.get(situations.known.find(&situations.here.key).unwrap() as usize);
    let differs =
        situations.here.amounts.iter().zip(&entry[HEADER..]).any(|(&now, &then)| now as u64 != then);
    *shifted += u32::from(differs);
    Ok((outcomes, tally, stepper.work()))
}

/// Compares the whole model, and each of its pieces, in states near and far. Gives how often outcomes were shifted.
fn compare(start: &World, seed: u64, most_states: usize) -> u32 {
    let setting = Setting::new(start, Limits { branching: 300, ..Limits::default() }, &[]);
    let Some(flat) = setting.packer.flat() else { return 0 };
    let actions = if seed.is_multiple_of(3) { Actions::One } else { Actions::Any };
    let mut whole =
        Situations::new(&Arc::new(Survey::of_whole(setting.model(), flat, &setting.traits)), actions, 1);
    let pieces = setting.division().map_or(&[][..], |division| &division.pieces);
    let mut of_pieces: Vec<_> =
        pieces.iter().map(|piece| Situations::new(&piece.survey, actions, 1)).collect();

    let (mut stepper, mut shifted) = (Stepper::new(&setting, start).unwrap(), 0);
    wander(setting.packed(start), seed, most_states, |state| {
        for (index, (piece, situations)) in pieces.iter().zip(&mut of_pieces).enumerate() {
            stepper.load_fields(state, &piece.inputs.fields, Some(index)).unwrap();
            let expected = by_reference(&mut stepper, actions, Some(&piece.survey.outputs));
            stepper.load_fields(state, &piece.inputs.fields, Some(index)).unwrap();
            assert_eq!(
                by_situation(situations, state, &mut stepper, &mut shifted),
                expected,
                "piece {index}"
            );
        }
        stepper.load(state).unwrap();
        let expected = by_reference(&mut stepper, actions, None);
        stepper.load(state).unwrap();
        assert_eq!(by_situation(&mut whole, state, &mut stepper, &mut shifted), expected);
        expected.map_or(Vec::new(), |steps| steps.0)
    });
    shifted
}

#[test]
fn any_flat_model_has_the_steps_of_the_reference() {
    let shape = |seed| {
        let shape = Shape { features: Features::empty(), nodes: 8, members: 4, instances: 0 };
        shape.with_some(Features::all(), seed).without(Features::SPAWNED | Features::TIGHT_BUDGET)
    };
    let mut shifted = 0;
    for_each_seed(300, shape, |case| shifted += compare(&case.world(Policy::Fair), case.seed, 40));
    assert!(shifted > 1000, "{shifted}");
}

#[test]
fn a_market_has_the_steps_of_the_reference() {
    let mut shifted = 0;
    for_each_market(200, |start, seed| shifted += compare(start, seed, 100));
    assert!(shifted > 3000, "{shifted}");
}

/// Compares all the states of a shop that has something more.
fn compare_shop(more: &str) -> u32 {
    let model = format!(
        "pool store max 30  user all source buy  buy --> store  user all drain spend  store -2-> spend  {more}"
    );
    compare(&World::new(&compile(&model), Options::default()).unwrap(), 1, 1000)
}

#[test]
fn all_that_a_step_might_move_is_allowed_for() {
    for rare in [
        "auto source rain  gate dam  rain --> dam  dam -(mod(now, 5) == 0)-> store",
        "user action thrice { do give  do give  do give }  action give { any source -2-> store }",
        "user action top_up { any source -9-> store }",
    ] {
        let shifted = compare_shop(rare);
        assert!(shifted > 5, "{rare}: {shifted}");
    }
}

#[test]
fn what_cannot_be_evaluated_ahead_tells_states_apart() {
    let filled = "auto any source fill  pool bag";
    compare_shop("pool bag max (store / 4)  user action stash { source --> bag }");
    compare_shop(&format!("{filled} max (if(active buy, store / 4, 0))  fill --> bag"));
    compare_shop(&format!("{filled} max 3  fill --> bag  store .active buy && store > 9.> fill"));
    compare_shop(&format!("{filled} max 3  fill -if(active buy, store > 9, 0)-> bag"));
}

#[test]
fn an_undefined_rate_is_told_from_a_rate_of_0() {
    compare_shop("auto all drain tax  store -(0 / (store - 9))-> tax  drain bell  tax .*.> bell");
}
