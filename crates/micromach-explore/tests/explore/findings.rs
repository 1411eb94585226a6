//! Starvation, drought, inactivity and abundance.

use crate::{undivided, verdict};

#[track_caller]
fn check(model: &str, expected: &[&str]) {
    for model in [model.to_owned(), undivided(model)] {
        let verdict = verdict(&model);
        let found: Vec<_> = verdict.findings.iter().map(|it| format!("{} {}", it.kind, it.subject)).collect();
        assert_eq!(found, expected);
        assert!(verdict.complete);
    }
}

#[test]
fn a_node_that_cannot_pay_starves_and_all_behind_it_is_dead() {
    check(
        "pool gold at 1  user all drain buy  gold -2-> buy  pool loot  source shop  shop --> loot  buy .*.> loot",
        &[
            "starvation buy",
            "starvation loot",
            "drought gold -2-> buy",
            "drought shop --> loot",
            "inactivity buy .*.> loot",
        ],
    );
}

#[test]
fn a_passive_node_and_one_without_flows_do_not_starve() {
    check("pool a  pool b  a --> b  auto source bell", &["drought a --> b"]);
}

#[test]
fn an_any_node_is_in_abundance_until_it_once_falls_short() {
    check("source well  auto drain thirst  well -2-> thirst", &["abundance thirst"]);
    check("source well  auto all drain thirst  well -2-> thirst", &[]);
    check("pool well at 6  auto drain thirst  well -2-> thirst", &[]);
}

#[test]
fn what_happens_in_only_one_order_or_on_one_throw_counts() {
    check("pool cake at 1  auto all drain ann  auto all drain bob  cake --> ann  cake --> bob", &[]);
    check("auto source luck  drain pit  luck -chance(0.001)-> pit", &[]);
}

#[test]
fn the_big_bird_starves_as_in_the_paper() {
    let verdict = verdict(include_str!("../../../../examples/birds.mm"));
    let starving = verdict.findings.iter().filter(|it| it.kind.to_string() == "starvation");
    assert_eq!(
        starving.map(|it| it.subject.as_str()).collect::<Vec<_>>(),
        ["b2.eat", "b2.digest", "b2.energy"]
    );
    assert_eq!(
        (verdict.states, verdict.violations[0].path.as_str(), verdict.violations[0].trace.steps()),
        (6, "b2.fed", 5)
    );
}
