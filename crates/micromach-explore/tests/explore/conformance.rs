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
