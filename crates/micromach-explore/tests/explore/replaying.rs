//! Reading and checking MMT.

use micromach_explore::{Limits, Place, ReplayError, Trace, replay};

use crate::world;

const BIRDS: &str = include_str!("../../../../examples/birds.mm");
const SHOP: &str =
    "pool gold at 5  user all drain buy  gold -2-> buy  user source bell  pool rung  source ring
                    ring --> rung  bell .*.> rung";

/// As MM AiR writes it, in the middle of what SPIN prints.
const BIRDS_BY_MM_AIR: &str = "spin: warning, one thing or another
    MM: state (lady: 2, pond: 0)
    MM: lady-1->pond\nMM: step
    MM: pond-1->b1_eat\nMM: lady-1->pond\nMM: step
    MM: pond-1->b1_eat\nMM: b1_eat-1->b1_digest_drain\nMM: trigger b1_digest_source\nMM: step
    MM: b1_eat-1->b1_digest_drain\nMM: b1_life-1->b1_energy\nMM: b1_digest_source-1->road\nMM: step
    MM: b1_life-1->b1_energy\nMM: b1_digest_source-1->road\nMM: step
    MM: violate b2_fed
spin: trail ends after 99 steps";

fn play(model: &str, trace: &str) -> Result<Trace, ReplayError> {
    replay(&world(model), trace, Limits::default())
}

#[track_caller]
fn refused(model: &str, trace: &str, line: usize, place: Place, words: &str) {
    let error = play(model, trace).unwrap_err();
    assert!(error.message.contains(words), "{error}");
    assert_eq!((error.line, error.place, error.limit), (line, place, None), "{error}");
}

#[test]
fn a_trace_of_mm_air_replays() {
    let trace = play(BIRDS, BIRDS_BY_MM_AIR).unwrap();
    assert_eq!((trace.steps(), trace.breaches[0].path.as_str()), (5, "b2.fed"));
}

#[test]
fn the_first_step_that_is_not_allowed_is_named() {
    let first = "lady-1->pond step\n";
    refused(
        BIRDS,
        "lady-2->pond step",
        1,
        Place::Step(1),
        "moves 1 from `lady` to `pond`, where the trace has 2",
    );
    refused(
        BIRDS,
        &format!("{first}lady-1->pond step"),
        2,
        Place::Step(2),
        "`pond` to `b1.eat`, where the trace has 0",
    );
    refused(BIRDS, &format!("{first}\nlady-1->lake step"), 3, Place::Step(2), "no node `lake`");
    refused(BIRDS, "lady-1->pond trigger b1.energy step", 1, Place::Step(1), "does not trigger `b1.energy`");
    refused(BIRDS, &format!("{first}violate b2.fed"), 2, Place::After(1), "`b2.fed` is not violated");
    refused(BIRDS, "violate b3.fed", 1, Place::After(0), "no assertion `b3.fed`");
    refused(SHOP, "activate gold step", 1, Place::Step(1), "not a `user` node");
    refused(SHOP, "set gold 1\nfire buy gold-2->buy fired", 2, Place::After(0), "refused: `gold` lacks 1");
    refused("pool a  end over : a == 0 \"\"", "a-1->a step", 1, Place::Step(1), "ended at `over`");
}

#[test]
fn text_that_is_not_mmt_is_refused_at_its_line() {
    for (text, words) in [
        ("hop", "`hop` is not MMT"),
        ("gold-x->buy", "expected an amount"),
        ("gold-1e99999999999999999999->buy", "expected an amount"),
        ("gold-2-buy", "expected `->`"),
        ("violate", "the line ends"),
        ("fire buy step", "lacks its `fired`"),
        ("fired", "no `fire`"),
        ("{}", "expected a statement"),
    ] {
        refused(SHOP, &format!("step // a comment\n{text}"), 2, Place::Text, words);
    }
}

#[test]
fn activations_are_inferred_only_in_a_trace_that_has_none() {
    let script = |trace| play(SHOP, trace).unwrap().script().to_string();
    assert_eq!(script("gold-2->buy step  ring-1->rung step"), "1 activate buy\n1 activate bell\n");
    refused(SHOP, "activate buy gold-2->buy step\ngold-2->buy step", 2, Place::Step(2), "does not allow");
}

#[test]
fn a_throw_that_shows_only_later_is_kept_in_mind() {
    // The drain gets 1 on either throw, and fires its trigger only if that was its rate.
    let model = "pool a at 1  start drain d  a -1..2-> d  pool b  source s  s --> b  d .*.> b";
    assert!(play(model, "a-1->d step  s-1->b step").is_ok());
    assert!(play(model, "a-1->d step  step").is_ok());
    assert!(play(model, "a-1->d trigger b step  step").is_err());
}
