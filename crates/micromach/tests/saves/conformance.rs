//! The generated models with their expected values, reloads included, under every kind of interruption.

use micromach::World;
use serde_json::Value;

use crate::support::*;

const CASES: &str = include_str!("../runtime/conformance.jsonl");

#[test]
fn as_written() {
    run_all(|world| run(world, 1));
}

#[test]
fn with_a_save_and_load_around_each_step() {
    run_all(|world| {
        *world = through_a_save(world, world.program()).0;
        run(world, 1);
        world.load(&world.save().unwrap()).unwrap();
    });
}

#[test]
fn with_a_rewind_and_replay_of_each_step() {
    run_all(|world| {
        let frame = snapshot(world);
        run(world, 2);
        world.restore(&frame).unwrap();
        run(world, 1);
    });
}

fn run_all(step: fn(&mut World)) {
    let mut reloads = 0;
    for case in CASES.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()) {
        let mut world = start(case["model"].as_str().unwrap());
        for number in 1..=case["steps"].as_u64().unwrap() as usize {
            for entry in case["script"].as_array().unwrap().iter().filter(|entry| entry[0] == number) {
                reloads += usize::from(entry[1] == "reload");
                act(&mut world, entry[1].as_str().unwrap(), entry[2].as_str().unwrap());
            }
            step(&mut world);
            for (path, values) in case["values"].as_object().unwrap() {
                let found = world.get(node(path)).ok();
                assert_eq!(
                    found,
                    values[number].as_i64(),
                    "`{path}` after step {number} of {}",
                    case["name"]
                );
            }
        }
    }
    assert!(reloads > 0);
}

fn act(world: &mut World, action: &str, argument: &str) {
    match action {
        "activate" => world.activate(node(argument)).unwrap(),
        "fire" => _ = world.fire(node(argument), 1).unwrap(),
        "reload" => _ = change(world, argument),
        _ => panic!("unknown action `{action}`"),
    }
}
