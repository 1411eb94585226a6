//! Generated models and scripts, with the values that a separate interpreter of the language gives.

use std::cell::RefCell;

use micromach::{Policy, World};
use micromach_testkit::Driver;
use rayon::prelude::*;

use crate::twins::{Programs, Twins};

const FLOWS: &str = include_str!("../../../micromach/tests/runtime/conformance.jsonl");
const ACTIONS: &str = include_str!("../../../micromach/tests/runtime/actions.jsonl");
/// The quick test takes one case in so many.
const STRIDE: usize = 16;

thread_local! {
    /// These follow the world whose values are checked. The second are watched.
    static TWINS: RefCell<Vec<Twins>> = const { RefCell::new(Vec::new()) };
}

fn each(follow: impl FnMut(&mut Twins)) {
    TWINS.with_borrow_mut(|all| all.iter_mut().for_each(follow));
}

const NATIVE: Driver = Driver {
    start: |world| {
        let programs = Programs::new(world.program(), Policy::Ordered);
        *world = World::new(&programs.native, world.options()).unwrap();
        let mut twins = [(); 2].map(|()| Twins::new(&programs, world.options()));
        twins[1].watch(1);
        TWINS.set(twins.into());
    },
    step: |world| {
        each(Twins::step);
        world.step().unwrap();
        each(|twins| assert_eq!(world.is_native(), twins.native.is_native()));
    },
    act: |action, world| {
        each(|twins| twins.act(action));
        action.apply(world)
    },
    reload: |world, program| {
        let programs = Programs::new(program, Policy::Ordered);
        each(|twins| assert!(twins.reload(&programs)));
        world.reload(&programs.native).unwrap();
    },
};

fn check(is_taken: fn(usize) -> bool) {
    let cases = FLOWS.lines().chain(ACTIONS.lines()).enumerate().filter(|(place, _)| is_taken(*place));
    Vec::from_iter(cases).into_par_iter().for_each(|(_, case)| NATIVE.check(case));
}

#[test]
fn some_cases() {
    check(|place| place % STRIDE == 0);
}

#[test]
#[ignore = "it builds hundreds of models"]
fn all_other_cases() {
    check(|place| place % STRIDE != 0);
}
