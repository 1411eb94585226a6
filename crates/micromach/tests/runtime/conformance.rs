//! Generated models, with the values that a separate interpreter of the language gives.

use micromach_testkit::{Action, Driver};

use crate::support::reference_step;

const FLOWS: &str = include_str!("conformance.jsonl");
const ACTIONS: &str = include_str!("actions.jsonl");

const REFERENCE: Driver = Driver { step: reference_step, act: Action::apply_by_reference, ..Driver::GAME };

#[test]
fn flows_on_the_engine() {
    Driver::GAME.check(FLOWS);
}

#[test]
fn flows_on_the_reference() {
    REFERENCE.check(FLOWS);
}

#[test]
fn tables_and_actions_on_the_engine() {
    Driver::GAME.check(ACTIONS);
}

#[test]
fn tables_and_actions_on_the_reference() {
    REFERENCE.check(ACTIONS);
}
