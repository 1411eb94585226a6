//! Searches that are cut short.

use micromach_explore::{Limit, Limits, Verdict, Wanted, verify};

use crate::{search, undivided, world};

const MINE: &str =
    "auto source mine  pool gold  pool cap max 3  auto any source hat  mine -1..2-> gold  hat --> cap";

fn within(model: &str, limits: Limits) -> Verdict {
    verify(&world(model), &search(limits), Wanted::First).unwrap()
}

#[test]
fn each_limit_leaves_it_undecided_and_names_what_grew() {
    let usual = Limits::default();
    for (limit, limits) in [
        (Limit::States, Limits { states: 900, ..usual }),
        (Limit::Steps, Limits { steps: 400, ..usual }),
        (Limit::Memory, Limits { memory: 40_000, ..usual }),
        (Limit::Work, Limits { work: 2_000, ..usual }),
    ] {
        for model in [MINE.to_owned(), undivided(MINE)] {
            let verdict = within(&model, limits);
            let undecided = verdict.undecided.unwrap();
            assert!(!verdict.complete && verdict.states <= limits.states);
            assert_eq!(undecided.limit, limit);
            assert_eq!(undecided.growing.iter().map(|it| it.path.as_str()).collect::<Vec<_>>(), ["gold"]);
        }
    }
}

#[test]
fn a_limit_that_just_suffices_decides() {
    let model = "pool a at 3  auto drain d  a --> d";
    let exact = Limits { states: 4, steps: 3, ..Limits::default() };
    assert!(within(model, exact).complete);
    assert!(!within(model, Limits { states: 3, ..exact }).complete);
    assert!(!within(model, Limits { steps: 2, ..exact }).complete);
}

#[test]
fn a_violation_among_the_last_states_stored_is_found() {
    let model = format!("{MINE}  assert poor : gold < 10 \"\"");
    let steps = |steps| within(&model, Limits { steps, ..Limits::default() });
    assert_eq!((steps(5).violations.len(), steps(5).undecided), (1, None));
    assert!(steps(4).violations.is_empty() && steps(4).undecided.is_some());
}

#[test]
fn a_huge_die_and_a_plague_of_instances_are_stopped() {
    let limits = Limits { branching: 10_000, memory: 16 << 20, ..Limits::default() };
    let die = within("auto source s  pool p  s -1..1000000000000-> p", limits);
    assert_eq!(die.undecided.unwrap().limit, Limit::Branching);

    let plague =
        within("Rat { pool fur }  pool rats of Rat at 1  auto source nest  nest -rats-> rats", limits);
    let undecided = plague.undecided.unwrap();
    assert_eq!((undecided.limit, undecided.growing[0].path.as_str()), (Limit::Memory, "rats"));
}

#[test]
fn amounts_of_any_size_are_stored_whole() {
    let model = "auto source bank  pool gold at 1  bank -gold-> gold  pool debt min -9e18  auto drain d  debt -gold-> d
                 assert small : gold < 2^62 || debt != 1 - 2^62 \"\"";
    assert_eq!(within(model, Limits::default()).violations[0].trace.steps(), 62);
}
