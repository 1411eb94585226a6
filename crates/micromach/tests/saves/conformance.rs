//! The generated models with their expected values, reloads included, under every kind of interruption.

use micromach_testkit::Driver;

use crate::support::*;

const FLOWS: &str = include_str!("../runtime/conformance.jsonl");
const ACTIONS: &str = include_str!("../runtime/actions.jsonl");

/// Each reload is compared with a load.
const AS_WRITTEN: Driver = Driver { reload: |world, program| _ = migrate(world, program), ..Driver::GAME };

fn check(driver: Driver) {
    [FLOWS, ACTIONS].into_iter().for_each(|cases| driver.check(cases));
}

#[test]
fn as_written() {
    check(AS_WRITTEN);
}

#[test]
fn with_a_save_and_load_around_each_step() {
    check(Driver {
        step: |world| {
            *world = through_a_save(world, world.program()).0;
            run(world, 1);
            world.load(&world.save().unwrap()).unwrap();
        },
        ..AS_WRITTEN
    });
}

#[test]
fn with_a_rewind_and_replay_of_each_step_and_call() {
    check(Driver {
        step: |world| {
            let frame = snapshot(world);
            run(world, 2);
            world.restore(&frame).unwrap();
            run(world, 1);
        },
        act: |action, world| {
            let (frame, first) = (snapshot(world), action.apply(world));
            world.restore(&frame).unwrap();
            assert_eq!(action.apply(world), first);
            first
        },
        ..AS_WRITTEN
    });
}
