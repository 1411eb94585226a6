//! The outcomes that a situation gives are those of the plain reference, in the same order and for the same work.

use std::panic::catch_unwind;
use std::sync::Arc;

use fastrand::Rng;
use micromach::tooling::reading;
use micromach::{Options, Policy, World};
use micromach_testkit::{Features, Shape, compile, for_each_seed, seeds};

use super::{Situations, Survey, Tally};
use crate::interner::Interner;
use crate::pack::Placed;
use crate::step::{Flow, Outcome, Setting, Stepper};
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
    *shifted += u32::from(!situations.shifts.is_empty());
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

    let (mut stepper, mut rng) = (Stepper::new(&setting, start).unwrap(), Rng::with_seed(seed));
    let (mut seen, mut waiting, mut shifted) = (Interner::default(), vec![setting.packed(start)], 0);
    for _ in 0..most_states {
        let Some(last) = waiting.len().checked_sub(1) else { break };
        let state = waiting.swap_remove(rng.usize(last.saturating_sub(8)..=last));
        for (index, (piece, situations)) in pieces.iter().zip(&mut of_pieces).enumerate() {
            stepper.load_fields(&state, &piece.inputs.fields, Some(index)).unwrap();
            let expected = by_reference(&mut stepper, actions, Some(&piece.survey.outputs));
            stepper.load_fields(&state, &piece.inputs.fields, Some(index)).unwrap();
            assert_eq!(
                by_situation(situations, &state, &mut stepper, &mut shifted),
                expected,
                "piece {index}"
            );
        }
        stepper.load(&state).unwrap();
        let expected = by_reference(&mut stepper, actions, None);
        stepper.load(&state).unwrap();
        assert_eq!(by_situation(&mut whole, &state, &mut stepper, &mut shifted), expected);
        waiting.extend(expected.into_iter().flat_map(|steps| steps.0).filter(|next| seen.intern(next).1));
    }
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

fn one_of<'a>(rng: &mut Rng, options: &[&'a str]) -> &'a str {
    options[rng.usize(..options.len())]
}

/// A few traders around three pools, which are ample in some states and short in others.
fn market(rng: &mut Rng) -> String {
    let mut text = String::from("source well  drain sink\n");
    // Without the last three kinds of trader, which are actions, a market is cut into pieces.
    let kinds = if rng.bool() { 12 } else { 9 };
    for pool in ["a", "b", "c"] {
        let bounds =
            ["at 6 max 12", "at 3 max 20", "at 250", "at 2 min -4 max 9", "at 9 max (4 + mod(now, 3) * 5)"];
        let other = if pool == "a" { "at 5 max (8 + c / 4)" } else { "at 7 max 15 add 1" };
        text += &format!("pool {pool} {}\n", if rng.u32(..6) == 0 { other } else { one_of(rng, &bounds) });
    }
    for name in ["p", "q", "r", "s"].into_iter().take(rng.usize(2..5)) {
        let [from, to, read] = [(); 3].map(|()| one_of(rng, &["a", "b", "c"]));
        let rates =
            ["1", "1", "2", "2", "3", "0..2", "0.5", "READ / 5", "2 * (READ > 6)", "chance(READ < 4)", "all"];
        let [price, gain] = [11, 10].map(|count| one_of(rng, &rates[..count]));
        let test = one_of(rng, &["READ >= 5", "7 > READ", "READ != 4", "READ > a", "now < 6", "READ < 252"]);
        let traders = [
            "WHEN instant converter N  FROM -PRICE-> N  N -GAIN-> TO",
            "WHEN converter N  FROM -PRICE-> N  N -GAIN-> TO",
            "WHEN drain N  FROM -PRICE-> N  READ -1|2-> N",
            "WHEN all drain N  FROM -PRICE-> N  READ --> N  N .*.> TO  well -GAIN-> TO",
            "WHEN source N  N -GAIN-> TO  N -carry 0.5-> FROM",
            "WHEN push pool N at 5 max 9  N -PRICE-> TO  N .*.> TO  N .*.> N_  source N_  N_ -2-> N",
            "WHEN gate N  FROM -PRICE-> N  N -GAIN-> TO  N --> N_  gate N_  N_ -2-> READ  N_ --> sink",
            "WHEN random gate N  FROM -2-> N  N -GAIN-> TO  N --> READ",
            "WHEN delay N by 2  FROM -PRICE-> N  N -2-> TO",
            "WHEN action N { FROM -PRICE-> drain  any source -GAIN-> TO }",
            "WHEN action N { if TEST { do N_  try { do N_ } } else { any FROM -PRICE-> TO } }  action N_ { well -GAIN-> TO }",
            "auto action N every 2 { try { FROM -PRICE-> TO  require TEST } else { set READ = 3 } }",
        ];
        let mut trader = one_of(rng, &traders[..kinds]).to_owned();
        if rng.u32(..3) == 0 {
            trader += "  READ .TEST && 1.> N";
        }
        let words = [
            ("WHEN", one_of(rng, &["user", "user", "auto"])),
            ("PRICE", price),
            ("GAIN", gain),
            ("TEST", test),
        ];
        for (word, meaning) in
            words.into_iter().chain([("FROM", from), ("TO", to), ("READ", read), ("N", name)])
        {
            trader = trader.replace(word, meaning);
        }
        text += &(trader + "\n");
    }
    text
}

#[test]
fn a_market_has_the_steps_of_the_reference() {
    let mut shifted = 0;
    for seed in seeds(200) {
        let text = market(&mut Rng::with_seed(seed));
        let check = || compare(&World::new(&compile(&text), Options::default()).unwrap(), seed, 150);
        shifted += catch_unwind(check).unwrap_or_else(|_| panic!("{text}\nMICROMACH_SEED={seed} failed"));
    }
    assert!(shifted > 3000, "{shifted}");
}
