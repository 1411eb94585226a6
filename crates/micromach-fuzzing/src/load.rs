//! Any bytes are a save that runs, or are refused with the world left as it was.

use std::sync::LazyLock;

use micromach::tooling::storage;
use micromach::{Options, Program, World};
use micromach_testkit::{compile, compile_with};

use crate::exercise::exercise;

const MODEL: &str = include_str!("../../micromach/tests/saves/released/1/every_kind.mm");

const LATER_VERSION: &str = "
    modify
    delete tips   pool wages was tips   scales -3-> wages
    delay cart by 2
    pool price at 9
    auto instant converter smith
    pool scouts of Miner at 2 max 3
    Camp { pool tents at (gold / 2) max 40 }
    Miner { delay shaft by 6   pool ore max 2 }";

const GAME: &str = include_str!("../../micromach/tests/saves/released/2/game.mm");
const GAME_TABLE: &str = include_str!("../../micromach/tests/saves/released/2/game.csv");

/// The models of the committed saves, which seed the fuzzer, and a later version of each.
static PROGRAMS: LazyLock<[Program; 4]> = LazyLock::new(|| {
    let later_game =
        GAME.replace("real pool health at 0.5", "pool health").replace("pool loot", "real pool loot");
    [
        compile(MODEL),
        compile(&format!("{MODEL}{LATER_VERSION}")),
        compile_with(GAME, &[("game.csv", GAME_TABLE)]),
        compile_with(&later_game, &[("game.csv", "item,price\ngem,7\nwood,3\n")]),
    ]
});

const TAGS: [&[u8]; 4] = [b"CLCK", b"NODE", b"FLOW", b"PARK"];
const LENGTH_AT: usize = 12;
const HEADER_SIZE: usize = 20;
const SECTION_HEADER_SIZE: usize = 12;
const CHECKSUM_SIZE: usize = 8;

/// Loads the bytes as they are, and then with their lengths and checksum put right.
pub fn load(input: &[u8]) {
    check(&PROGRAMS[0], input);
    if let Some(save) = repaired(input) {
        PROGRAMS.iter().for_each(|program| check(program, &save));
    }
}

fn check(program: &Program, save: &[u8]) {
    // A saved amount may become that many instances, which only the budget bounds.
    let options = Options::default().event_capacity(16).memory_budget(1 << 20);
    let mut world = World::new(program, options).unwrap();
    let before = world.state_hash();
    match world.load(save) {
        Ok(report) => {
            assert_eq!(report.to_string().is_empty(), report.is_empty());
            exercise(&mut world, 2);
        }
        Err(_) => assert_eq!(world.state_hash(), before),
    }
}

/// Takes each section to reach to the next tag. A fuzzer would never get past the envelope by itself.
fn repaired(input: &[u8]) -> Option<Vec<u8>> {
    let mut save = input.get(..input.len().checked_sub(CHECKSUM_SIZE)?)?.to_vec();
    let mut end = save.len();
    for start in (HEADER_SIZE..save.len()).rev() {
        if start + SECTION_HEADER_SIZE <= end && TAGS.iter().any(|tag| save[start..].starts_with(tag)) {
            let contents = start + SECTION_HEADER_SIZE..end;
            save[start + TAGS[0].len()..contents.start]
                .copy_from_slice(&(contents.len() as u64).to_le_bytes());
            end = start;
        }
    }
    save.get_mut(LENGTH_AT..HEADER_SIZE)?.copy_from_slice(&(input.len() as u64).to_le_bytes());
    save.extend(storage::save_checksum(&save).to_le_bytes());
    Some(save)
}
