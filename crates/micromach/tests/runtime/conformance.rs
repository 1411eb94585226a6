//! Generated models, with the values that a separate interpreter of the language gives.

use micromach::{Node, Options, Policy, World};
use micromach_testkit::compile;
use serde_json::Value;

use crate::support::{Stepper, engine_step, reference_step};

const CASES: &str = include_str!("conformance.jsonl");

#[test]
fn on_the_engine_step() {
    run_all(engine_step);
}

#[test]
fn on_the_reference_step() {
    run_all(reference_step);
}

fn run_all(stepper: Stepper) {
    let cases = CASES.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    let failures: Vec<_> =
        cases.filter_map(|case| Some(format!("{}: {}", case["name"], run(&case, stepper).err()?))).collect();
    assert!(failures.is_empty(), "{} cases fail:\n{}", failures.len(), failures.join("\n"));
}

fn run(case: &Value, stepper: Stepper) -> Result<(), String> {
    let program = compile(case["model"].as_str().unwrap());
    let mut world = World::new(&program, Options::default().policy(Policy::Ordered)).unwrap();
    compare(&world, case, 0)?;
    for step in 1..=case["steps"].as_u64().unwrap() {
        for entry in case["script"].as_array().unwrap().iter().filter(|entry| entry[0] == step) {
            act(&mut world, entry[1].as_str().unwrap(), entry[2].as_str().unwrap());
        }
        stepper(&mut world);
        compare(&world, case, step as usize)?;
    }
    Ok(())
}

fn act(world: &mut World, action: &str, argument: &str) {
    match action {
        "activate" => world.activate(Node::from_path(argument)).unwrap(),
        "fire" => _ = world.fire(Node::from_path(argument), 1).unwrap(),
        "reload" => _ = world.reload(&compile(argument)).unwrap(),
        _ => panic!("unknown action `{action}`"),
    }
}

fn compare(world: &World, case: &Value, step: usize) -> Result<(), String> {
    for (path, values) in case["values"].as_object().unwrap() {
        let (found, expected) = (world.get(Node::from_path(path)).ok(), values[step].as_i64());
        if found != expected {
            return Err(format!("after step {step}, `{path}` is {found:?} and should be {expected:?}"));
        }
    }
    Ok(())
}
