//! Goals that can be met, with the answer in closed form.

use std::num::NonZero;
use std::sync::Mutex;

use micromach_balance::Milestone;
use micromach_tune::{Host, Progress, Verdict};

use crate::support::{assert_near, compile, task, tune, values};

const WAGES: &str = "let wage = 1  let price = 1000  let day = 24
    auto source job  pool gold  job -wage-> gold  end rich : gold >= price \"\"";
const LOOT: &str = "let luck = 0.5  auto source chest  pool gems  chest -chance(luck)-> gems";

#[test]
fn without_chance_the_answer_is_exact() {
    let model = "let wage = 1  auto source job  pool gold  job -wage-> gold";
    for (range, target, wage) in [
        ("1..1000", "7600", 760.0),
        ("0..1e15", "30", 3.0),
        ("1..1e15", "123456780", 12_345_678.0),
        ("0..1000:25", "2750", 275.0),
        ("1..9", "90", 9.0),
    ] {
        let outcome = tune(model, &format!("wage={range}"), &format!("mean(gold) = {target}"), 1, 10);
        assert_near(&outcome, &[wage], 0.0);
        assert!(outcome.candidates < 40, "{range}: {}", outcome.candidates);
    }
    assert_near(&tune(model, "gold=0..500", "mean(gold) = 60", 1, 10), &[50.0], 0.0);
    assert_near(&tune("let x = 9", "x=-50.0..50", "mean(3 * x + 15.3) = 0", 1, 0), &[-5.1], 0.0);
}

#[test]
fn a_chance_is_found_from_a_mean_a_share_and_a_percentile() {
    assert_near(&tune(LOOT, "luck=0..1.000", "mean(gems) = 12", 200, 100), &[0.12], 0.03);
    // No gem in 10 steps has the chance (1 - luck) ^ 10.
    let luck = 1.0 - 0.1f64.powf(0.1);
    assert_near(&tune(LOOT, "luck=0..1.000", "mean(gems == 0) = 0.1", 5000, 10), &[luck], 0.03);
    // With 1,000 steps at 0.3, the 90th percentile is 300 + 1.28 * 14.5.
    assert_near(&tune(LOOT, "luck=0..1.000", "p90(gems) = 319", 50, 1000), &[0.3], 0.03);
}

#[test]
fn the_time_to_an_end_is_found_where_no_run_ends_at_first() {
    assert_near(&tune(WAGES, "price=1..1e12", "median(now) = 7 * day", 1, 200), &[168.0], 0.0);
    let far = WAGES.replace("1000", "1e9");
    let outcome = tune(&far, "wage=1..1e9", "mean(now / day) = 7", 1, 200);
    assert_near(&outcome, &[1e9 / 168.0], 0.01);
    assert!(outcome.candidates < 30, "{}", outcome.candidates);
}

#[test]
fn a_few_runs_that_reach_no_end_leave_a_mean_known() {
    // The wait is 1 / luck on average, and one run in 170 waits for over 100 steps.
    let outcome =
        tune(&format!("{LOOT}  end found : gems > 0 \"\""), "luck=0.001..0.9", "mean(now) = 20", 2000, 100);
    assert_near(&outcome, &[0.05], 0.03);
    assert!(outcome.measures[0].counts_unfinished);
}

#[test]
fn a_bound_is_met_by_the_least_change() {
    for (range, goal, answer) in [
        ("wage=1..1e6", "median(now) <= 10", 100.0),
        ("price=1..1e9", "median(now) <= 70", 70.0),
        ("price=1..1e9", "median(now) >= 1500", 1500.0),
    ] {
        assert_near(&tune(WAGES, range, goal, 1, 2000), &[answer], 0.0);
    }
}

#[test]
fn a_gamblers_stake_is_found_from_how_often_an_end_is_reached() {
    let model = "let stake = 1  pool gold at stake  pool coin
        auto action bet { if chance(0.5) { source --> gold } else { gold --> drain } }
        end won : gold >= 10 \"\"  end lost : gold == 0 \"\"";
    assert_near(&tune(model, "stake=1..9", "mean(won) = 0.7", 400, 1000), &[7.0], 0.0);
}

#[test]
fn a_cliff_between_two_plateaus_is_found() {
    let model = "let skill = 1  auto source die  pool roll  die -1..100-> roll";
    let outcome = tune(model, "skill=1..1e6", "mean(if(skill + roll > 500000, 1, 0)) = 0.5", 1000, 1);
    assert_near(&outcome, &[499_950.0], 1e-5);
}

#[test]
fn a_false_valley_is_left() {
    let model = "let x = 1  let y = 1
        let height = min(5 + abs(x - 2) + abs(y - 2), 1 + (abs(x - 70) + abs(y - 40)) / 4)";
    assert_near(&tune(model, "x=0..100 y=0..100", "mean(height) = 1", 1, 0), &[70.0, 40.0], 0.0);
}

#[test]
fn five_values_that_depend_on_each_other_are_found() {
    let model = "let a = 1  let b = 1  let c = 1  let d = 1  let e = 1";
    let ranges = "a=1..1000 b=1..1000 c=0.01..10 d=1..1e6 e=-100..100";
    let goals = "mean(a * b) = 8400; mean(a / b + c) = 23.5; mean(c * d) = 50000; mean(d / a + e) = 20 / 0.42 - 30; mean(b + e) = -10";
    assert_near(&tune(model, ranges, goals, 1, 0), &[420.0, 20.0, 2.5, 20_000.0, -30.0], 0.03);
}

#[test]
fn amounts_beyond_binary64_are_goals_too() {
    let model = "let growth = 1  real pool dust at 1  auto source s  s -dust * (growth - 1)-> dust";
    assert_near(&tune(model, "growth=1.000000..1000", "mean(dust) = 1e400", 2, 200), &[100.0], 1e-4);
}

#[test]
fn a_bound_is_kept_on_fresh_seeds_with_a_small_change() {
    for seed in 0..10 {
        let mut task = task("luck=0..1.000", "p90(gems) <= 20; mean(gems) >= 10", 100, 100).unwrap();
        task.study.options = task.study.options.seed(seed * 1000);
        let outcome = task.solve(&compile(LOOT), &()).unwrap();
        assert_near(&outcome, &[0.13], 0.25);
        assert!(outcome.measures[0].value.as_real() <= 20.0);
    }
    let outcome = tune(LOOT, "luck=0..1.000", "mean(gems) >= 10", 100, 100);
    assert!(!outcome.values[0].is_new, "it holds already");
}

#[test]
fn noise_does_not_fail_a_goal_that_can_be_met() {
    for seed in 0..30 {
        let mut task = task("luck=0..1.0000", "mean(gems) = 1", 30, 10).unwrap();
        task.study.options = task.study.options.seed(seed * 1000);
        let outcome = task.solve(&compile(LOOT), &()).unwrap();
        assert_near(&outcome, &[0.1], 0.5);
        // With such noise, even a hit on the first fresh seeds is only luck.
        assert_eq!(outcome.fresh_seeds, seed * 1000 + 5 * 30..seed * 1000 + 9 * 30);
    }
}

#[test]
fn a_single_run_with_dice_is_not_taken_for_certain() {
    // Each luck gives whole gems, so no single run meets this.
    let outcome = tune(LOOT, "luck=0..1.00", "mean(gems) = 10.5 within 0.3", 1, 50);
    assert_near(&outcome, &[0.21], 0.3);
}

#[test]
fn a_milestone_stands_for_its_step() {
    let milestones = ["hut=gold >= 300", "house=gold >= price"].map(|it| it.parse().unwrap());
    let model = Milestone::attach_all(&milestones, &compile(WAGES.split(" end").next().unwrap())).unwrap();
    let solve = |goals| task("wage=1..100 price=1..1e6", goals, 1, 200).unwrap().solve(&model, &()).unwrap();
    assert_near(&solve("median(hut) = 20; mean((house - hut) / day) = 5"), &[15.0, 2100.0], 0.01);

    // A run that never gets there has not got there in time.
    let outcome = solve("mean(house <= 50) = 0; mean(hut) = 30");
    assert!(outcome.verdict == Verdict::Met && values(&outcome)[1] > 500.0, "{outcome:#?}");
    assert_eq!(solve("median(hut) = 300").verdict, Verdict::Missed);
}

#[test]
fn a_run_stops_at_its_milestones_unless_more_is_asked() {
    // A run that went on to step 100 would divide by zero.
    let text = "let wage = 1  auto source job  pool gold  job -wage + 0 / (100 - now)-> gold";
    for (more, goal, is_whole) in [
        ("", "mean(hut) = 20", false),
        ("", "mean(hut) = 20; mean(gold) >= 0", true),
        ("assert solvent : gold >= 0 \"\"", "mean(hut) = 20", true),
    ] {
        let model =
            Milestone::attach_all(&["hut=gold >= 300".parse().unwrap()], &compile(&format!("{text} {more}")));
        let outcome = task("wage=10..20", goal, 1, 200).unwrap().solve(&model.unwrap(), &()).unwrap();
        assert_eq!((values(&outcome), outcome.flaw.is_some()), (vec![15.0], is_whole), "{goal}");
    }
}

#[test]
fn progress_starts_with_a_stage_and_counts_every_run() {
    struct Log(Mutex<Vec<Progress>>);
    impl Host for Log {
        fn progress(&self, progress: Progress) {
            self.0.lock().unwrap().push(progress);
        }
    }
    let log = Log(Mutex::default());
    let outcome =
        task("luck=0..1.00", "mean(gems) = 2", 30, 10).unwrap().solve(&compile(LOOT), &log).unwrap();
    let log = log.0.into_inner().unwrap();
    assert!(matches!(log[0], Progress::Began(..)), "{log:?}");
    let runs = log.iter().map(|it| if let Progress::Played(runs) = it { *runs } else { 0 });
    assert_eq!(runs.sum::<u64>(), outcome.runs);
}

#[test]
fn the_outcome_does_not_depend_on_the_threads() {
    let model = compile(&format!("{LOOT}  let x = 1"));
    let [one, many] = [1, 5].map(|threads| {
        let mut task =
            task("luck=0..1.00 x=1..50", "mean(gems * x) = 40; mean(gems * x) = 80", 4, 10).unwrap();
        task.study.threads = NonZero::new(threads).unwrap();
        task.solve(&model, &()).unwrap()
    });
    assert!(one.candidates > 50, "it has come to evolution");
    assert_eq!(one, many);
}
