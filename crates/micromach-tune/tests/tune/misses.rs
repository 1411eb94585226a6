//! Goals that cannot be met, and candidates that are bad.

use micromach::Faults;
use micromach_tune::{Finding, Flaw, Verdict};

use crate::support::{assert_near, compile, task, tune, values};

const WAGES: &str = "let wage = 5  let tax = 3  let fee = 1  auto source job  pool gold  job -wage-> gold";

#[test]
fn a_goal_beyond_the_range_gives_its_end() {
    let outcome = tune(WAGES, "wage=1..1000", "mean(gold) = 20000", 1, 10);
    assert_eq!((outcome.verdict, values(&outcome)), (Verdict::Missed, vec![1000.0]));
    let [Finding::OutOfReach(0, _, nearest)] = &outcome.findings[..] else { panic!("{outcome:#?}") };
    assert_eq!(nearest.value.as_real(), 10_000.0);

    let noisy = "let luck = 0.1  auto source chest  pool gems  chest -chance(luck)-> gems";
    let outcome = tune(noisy, "luck=0..0.50", "mean(gems) = 55", 100, 100);
    assert_eq!((outcome.verdict, values(&outcome)), (Verdict::Missed, vec![0.5]));
}

#[test]
fn a_goal_between_two_steps_needs_a_tolerance() {
    let outcome = tune(WAGES, "wage=1..1000", "mean(gold) = 74", 1, 10);
    assert_eq!((outcome.verdict, values(&outcome)), (Verdict::Missed, vec![7.0]));
    let [Finding::Between(0, ends)] = &outcome.findings[..] else { panic!("{outcome:#?}") };
    assert_eq!(ends.each_ref().map(|end| end.1.value.as_real()), [70.0, 80.0]);
    for (tolerance, verdict) in
        [("6%", Verdict::Met), ("5%", Verdict::Missed), ("tax + 1", Verdict::Met), ("tax", Verdict::Missed)]
    {
        let outcome = tune(WAGES, "wage=1..1000", &format!("mean(gold) = 74 within {tolerance}"), 1, 10);
        assert_eq!(outcome.verdict, verdict, "{tolerance}");
    }
}

#[test]
fn only_the_goals_that_conflict_are_named() {
    let goals = "mean(gold) >= 500; mean(tax) = 7; mean(gold * fee) <= 300; mean(tax) = 5000";
    let outcome = tune(WAGES, "wage=1..1000 tax=1..100", goals, 1, 10);
    assert_eq!(outcome.verdict, Verdict::Missed);
    let [Finding::OutOfReach(3, ..), Finding::Conflict(goals)] = &outcome.findings[..] else {
        panic!("{outcome:#?}")
    };
    assert_eq!(goals, &[0, 2]);
}

#[test]
fn a_value_without_effect_stays_as_it_was() {
    let outcome = tune(WAGES, "tax=1..100 wage=1..1000", "mean(gold) = 200", 1, 10);
    assert_near(&outcome, &[3.0, 20.0], 0.0);
    assert_eq!(outcome.values.iter().map(|it| it.has_effect).collect::<Vec<_>>(), [false, true]);
    let outcome = tune(WAGES, "tax=1..1000", "mean(gold) = 200", 1, 10);
    assert!(outcome.verdict == Verdict::Missed && !outcome.values[0].has_effect && !outcome.values[0].is_new);
}

#[test]
fn runs_that_reach_no_end_meet_no_goal_falsely() {
    let model = format!("{WAGES}  let days = now / 10  end rich : gold >= 1e6 \"\"");
    for (goal, is_met) in [
        ("median(now) = 100", false),
        ("mean(days) = 10", false),
        ("p90(now) <= 150", false),
        ("mean(200 - now) >= 50", false),
        ("median(now) >= 150", false),
        ("median(now) >= 90", true),
        ("mean(gold / now) = 7", true),
    ] {
        let outcome = tune(&model, "wage=1..20", goal, 1, 100);
        assert_eq!(outcome.verdict == Verdict::Met, is_met, "{goal}: {outcome:#?}");
    }

    // A quarter of the runs never end, which hides the mean and not the median.
    let model = "let wait = 5  pool stuck  start source die  die -chance(0.25)-> stuck
        end done : now >= wait && stuck == 0 \"\"";
    assert_near(&tune(model, "wait=1..50", "median(now) = 20", 100, 60), &[20.0], 0.0);
    let outcome = tune(model, "wait=1..50", "mean(now) = 30", 100, 60);
    assert!(outcome.verdict == Verdict::Missed && outcome.measures[0].may_be_more);
}

#[test]
fn runs_that_stop_too_soon_are_told_from_a_goal_out_of_reach() {
    let model = format!("{WAGES}  end rich : gold >= 1000 \"\"");
    let finding = |range, goal| tune(&model, range, goal, 1, 100).findings;
    assert_eq!(finding("wage=1..20", "median(now) >= 150"), [Finding::TooFewSteps(0)]);
    assert_eq!(finding("wage=1..20", "median(now) = 200"), [Finding::TooFewSteps(0)]);
    assert!(matches!(finding("wage=1..5", "median(now) = 50")[..], [Finding::OutOfReach(..)]));
    // The first of these never gets there, and the second takes 10 steps.
    assert!(matches!(finding("wage=0..500:100", "median(now) = 50")[..], [Finding::Between(..)]));
}

#[test]
fn bad_candidates_are_passed_over_and_told_of() {
    let model = "let size = 1  pool store at 40 max size";
    let outcome = tune(&model.replace("= 1", "= 500"), "size=1..1000", "mean(size) = 20", 1, 1);
    assert_eq!((outcome.verdict, values(&outcome)), (Verdict::Missed, vec![40.0]));
    assert!(matches!(&outcome.bad_example, Some((_, Flaw::Refused(why))) if why.contains("above its `max`")));

    let model = format!("{WAGES}  assert modest : gold <= 300 \"\"");
    let outcome = tune(&model, "wage=1..1000", "mean(gold) = 500", 1, 10);
    assert_eq!((outcome.verdict, values(&outcome)), (Verdict::Missed, vec![30.0]));
    assert!(outcome.bad_candidates > 0);

    let outcome = tune(WAGES, "wage=1..9", "mean(gold + 1 / (gold - gold)) = 70", 1, 10);
    assert_eq!((outcome.verdict, values(&outcome)), (Verdict::Missed, vec![7.0]));
    assert!(matches!(outcome.flaw, Some(Flaw::Fault { fault: Faults::UNDEFINED, .. })));
}

#[test]
fn the_limit_leaves_it_undecided() {
    let mut task = task("wage=1..1000 tax=1..1000", "mean(gold * tax) = 1", 1, 10).unwrap();
    for limit in [1, 7, 40] {
        task.most_candidates = limit;
        let outcome = task.solve(&compile(WAGES), &()).unwrap();
        assert!(outcome.verdict == Verdict::Undecided && outcome.candidates <= limit, "{outcome:#?}");
    }
}
