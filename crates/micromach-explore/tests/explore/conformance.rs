//! Models whose violations were worked out by a separate interpreter, written from the language's definition.

use micromach_explore::{Limits, replay};
use serde_json::{Map, Value};

use crate::{undivided, verdict, world};

#[test]
fn every_case_has_its_violations_in_the_fewest_steps_and_they_replay() {
    let cases =
        include_str!("conformance.jsonl").lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    let mut count = 0;
    for case in cases {
        let model = case["model"].as_str().unwrap();
        for model in [model.to_owned(), undivided(model)] {
            let verdict = verdict(&model);
            let found: Map<_, _> =
                verdict.violations.iter().map(|it| (it.path.clone(), it.trace.steps().into())).collect();
            assert_eq!(Value::Object(found), case["violations"], "{}", case["name"]);
            assert!(verdict.complete, "{}", case["name"]);
            for violation in &verdict.violations {
                let replayed = replay(&world(&model), &violation.trace.to_string(), Limits::default());
                assert_eq!(replayed.map(|trace| trace.breaches.is_empty()), Ok(false), "{}", case["name"]);
            }
        }
        count += 1;
    }
    assert_eq!(count, 80);
}

/// The fewest steps to the first violation, whether or not the model is cut into pieces.
fn steps(model: &str) -> Option<u64> {
    let [whole, divided] = [undivided(model), model.to_owned()]
        .map(|it| verdict(&it).violations.first().map(|it| it.trace.steps()));
    assert_eq!(whole, divided);
    whole
}

#[test]
fn remainders_are_stored_whole() {
    let model = "auto any source post  pool a  pool b  pool c  post -carry 1 / 11-> a  post -carry 1 / 13-> b
                 post -carry 100 / 165-> c  assert early : a < 13 || b < 11 || c < 86 \"\"";
    assert_eq!(steps(model), Some(143));
}

#[test]
fn a_drawn_price_is_never_nothing_and_an_undefined_one_closes_the_sale() {
    let shop = |price: &str| {
        format!(
            "pool coins  pool goods max 1  auto instant converter buy  coins -{price}-> buy  buy --> goods
             assert none : goods == 0 \"\""
        )
    };
    assert_eq!(steps(&shop("(1..9) / 10")), None);
    assert_eq!(steps(&shop("1 / (0..1)")), None);
    assert_eq!(steps(&shop("0 / (0..1)")), Some(1));
}
