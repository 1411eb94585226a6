//! Bad ranges and goals.

use micromach_balance::Milestone;
use micromach_tune::{Error, Host, Progress};

use crate::support::{compile, task};

struct NoRuns;

impl Host for NoRuns {
    fn progress(&self, progress: Progress) {
        panic!("the search has begun: {progress:?}");
    }
}

/// The part that is pointed at, and the message with its help.
fn mistake(range: &str, goal: &str) -> (String, String) {
    let model =
        compile("let wage = 5  auto source job  pool gold  job -wage-> gold  Inn inn  Inn { let rent = 1 }");
    let model = Milestone::attach_all(&["job=gold > 1"].map(|it| it.parse().unwrap()), &model);
    match task(range, goal, 1, 10).and_then(|task| task.solve(&model.unwrap(), &NoRuns)) {
        Err(Error::Mistake(it)) => (
            it.source_line()[it.highlight()].into(),
            format!("{} {}", it.message(), it.help().unwrap_or_default()),
        ),
        other => panic!("{range} {goal}: {other:?}"),
    }
}

#[test]
fn a_bad_range_is_pointed_at() {
    for (range, place, words) in [
        ("wage", "wage", "NAME=A..B"),
        ("wage=5", "5", "A..B"),
        ("wage=1..x", "x", "not a number"),
        ("wage=1..", "", "missing"),
        ("wage=9..1", "9..1", "backwards"),
        ("wage=1..9:0", "0", "above 0"),
        ("wage=0.001..1e36", "0.001..1e36", "37 digits"),
        ("wag=1..9", "wag", "did you mean `wage`?"),
        ("job=1..9", "job", "only a `let`"),
        ("inn.rent=1..9", "inn.rent", "top level"),
        ("gold=0..2.5", "0..2.5", "whole number"),
        ("wage=1..9 wage=2..3", "wage", "already"),
    ] {
        let (pointed, said) = mistake(range, "mean(gold) = 1");
        assert!(pointed == place && said.contains(words), "{range}: `{pointed}` {said}");
    }
}

#[test]
fn a_bad_goal_is_pointed_at() {
    for (goal, place, words) in [
        ("gold = 5", "gold", "starts with `mean`"),
        ("meen(gold) = 5", "meen", "did you mean `mean`?"),
        ("p101(gold) = 5", "p101", "`p100`"),
        ("mean gold = 5", "", "expected `(`"),
        ("mean(gold = 5", "(", "never closed"),
        ("mean() = 5", "", "an expression"),
        ("mean(gold) < 5", "<", "`<=`"),
        ("mean(gold) =", "", "a number"),
        ("mean( 2 * gols) = 5", "gols", "did you mean `gold`?"),
        ("mean(gold) = 7 * dai", "dai", "dai"),
        ("mean(gold) = gold + 1", "gold + 1", "constant"),
        ("mean(gold) = 1 / 0", "1 / 0", "no value"),
        ("mean(gold) = 5 within -1", "-1", "below 0"),
        ("mean(gold) = 5 for nobody", "nobody", "no player"),
        ("mean(gold) = 5 for idle within 2", "2", "before the player"),
        ("mean(gold) = 5 +- 1", "+-", "`within`"),
        ("mean(gold) = 5 with random", "with", "[for PLAYER]"),
        ("mean(gold) = 5 @random", "@", "[for PLAYER]"),
        ("mean(gold) = 5 --player random", "player", "[for PLAYER]"),
        ("mean(gold) for random = 5", "", "[for PLAYER]"),
        ("mean(gold, random) = 5", ",", "[for PLAYER]"),
        ("random: mean(gold) = 5", "random", "[for PLAYER]"),
        ("median(now) = 5", "now", "has none"),
        ("median(job) = 5", "job", "rename the milestone"),
    ] {
        let (pointed, said) = mistake("wage=1..9", goal);
        assert!(pointed == place && said.contains(words), "{goal}: `{pointed}` {said}");
    }
}
