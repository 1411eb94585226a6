//! Saves that released versions wrote, in a folder for each format. Every later release must open
//! them, so neither the files nor the values here ever change.

use micromach::{Policy, World};

use crate::support::*;

const FIRST_STATE: &[u8] = include_bytes!("released/1/first_state.mmsave");
const BUSY: &[u8] = include_bytes!("released/1/busy.mmsave");

fn open(save: &[u8]) -> World {
    let (world, report) = World::from_save(&compile(EVERY_KIND), save, 0).unwrap();
    assert!(report.is_empty(), "{report}");
    world
}

#[test]
fn a_first_state_of_format_1() {
    let mut world = open(FIRST_STATE);
    assert_eq!((world.step_number(), world.options().policy), (0, Policy::Ordered));
    assert_eq!(["gold", "debt", "camps"].map(|path| get(&world, path)), [40, -5, 2]);
    assert_eq!(next_values(&mut world, "bank.visits", 2), [2, 2]);
}

#[test]
fn a_game_in_progress_of_format_1() {
    let mut world = open(BUSY);
    assert_eq!((world.step_number(), world.options().seed, world.options().policy), (11, 7, Policy::Fair));
    let paths = ["debt", "cart", "tips", "swords", "bank.vault", "camps[2].miners[1].ore", "camps[3].miners"];
    assert_eq!(paths.map(|path| get(&world, path)), [-7, 9, 4, 10, 9, 4, 3]);
    assert_eq!(world.tag(instance(&world, "camps[3]")), Ok(0xC0FFEE));
    assert_eq!(instance(&world, "camps[3]").to_bits(), 1 << 42 | 3);

    // These show the remainders, what is in transit, the gate's place and the waiting delivery.
    assert_eq!(next_values(&mut world, "swords", 1), [11]);
    assert_eq!(next_values(&mut world, "tips", 5), [6, 6, 6, 8, 8]);
}

#[test]
fn a_save_of_format_1_opens_under_a_later_model() {
    let later =
        EVERY_KIND.replace("tips", "wages").replace("pool wages", "pool wages was tips  pool fame at 1");
    let mut world = start(&later.replace("pool price at 3", "pool price at 4"));
    let expected = "retuned `price` from 3 to 4\nrenamed `tips` to `wages`\nadded `fame`, which holds 1";
    assert_eq!(world.load(BUSY).unwrap().to_string(), expected);
    assert_eq!(get(&world, "wages"), 4);
}

/// This alone may go, once there is a format 2 with saves and a test of its own.
#[test]
fn format_1_is_still_what_is_written() {
    for save in [FIRST_STATE, BUSY] {
        assert_eq!(open(save).save().unwrap(), save);
    }
}
