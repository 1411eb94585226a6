//! Saves that must be refused: by name, in little memory, and with the world left as it was.

use micromach::{Error, World};

use crate::format::*;
use crate::support::*;

/// What a refusal may allocate, for the saves of under a kilobyte that these tests use.
const MEMORY_CAP: u64 = 64 << 10;

#[track_caller]
fn refusal(world: &mut World, save: &[u8]) -> Error {
    let (before, mut result) = (world.save(), None);
    let counted = allocation_counter::measure(|| result = world.load(save).err());
    assert!(counted.bytes_max <= MEMORY_CAP, "{counted:?}");
    assert_eq!(world.save(), before);
    result.expect("the save is refused")
}

fn with_entries(entries: &[u8]) -> Vec<u8> {
    seal(&[clock(0, 0, 9), section("NODE", entries), section("FLOW", &list(&[]))].concat())
}

#[test]
fn a_save_cut_at_any_length() {
    let (save, mut world) = (busy_world().save().unwrap(), after(3, EVERY_KIND));
    for length in 0..save.len() {
        assert_eq!(refusal(&mut world, &save[..length]), Error::TruncatedSave, "{length} bytes");
    }
}

#[test]
fn a_save_with_any_bit_flipped() {
    let (mut save, mut world) = (busy_world().save().unwrap(), after(3, EVERY_KIND));
    for bit in 0..save.len() * 8 {
        save[bit / 8] ^= 1 << (bit % 8);
        let error = refusal(&mut world, &save);
        let is_named = match bit / 8 {
            0..8 => error == Error::NotSave,
            8..12 => matches!(error, Error::NewerSave { .. } | Error::DamagedSave(_)),
            12..20 => matches!(error, Error::TruncatedSave | Error::DamagedSave(_)),
            _ => error == Error::DamagedSave("its checksum is wrong"),
        };
        assert!(is_named, "bit {bit}: {error}");
        save[bit / 8] ^= 1 << (bit % 8);
    }
}

#[test]
fn a_save_from_a_newer_format() {
    let mut world = start("pool gold");
    let mut save = world.save().unwrap();
    save[8] = 2;
    let message = "the save has the newer format 2, and this library reads up to format 1";
    assert_eq!(refusal(&mut world, &save).to_string(), message);
}

#[test]
fn what_is_no_save() {
    let mut world = start("pool gold");
    let (save, frame) = (world.save().unwrap(), snapshot(&world));
    let sent_as_text = [&save[..6], &save[7..]].concat();
    for bytes in [b"pool gold".as_slice(), &frame, &sent_as_text] {
        assert_eq!(refusal(&mut world, bytes), Error::NotSave);
    }
    let padded = [&save[..], &[0]].concat();
    assert_eq!(refusal(&mut world, &padded), Error::DamagedSave("it is longer than it says"));
}

#[test]
fn a_refusal_keeps_the_waiting_events() {
    let mut world = start("pool ts of T at 2  T { }");
    refusal(&mut world, b"");
    assert_eq!(events(&mut world).len(), 2);
}

#[test]
fn huge_lengths_under_a_correct_checksum() {
    let mut world = start("pool gold");
    for huge in [1 << 20, 1 << 31, 1 << 40, u64::MAX] {
        let entries = uint(huge);
        let name = [uint(1), uint(0), uint(huge)].concat();
        let amounts = [uint(1), uint(0), text(""), column(&[]), uint(huge)].concat();
        for claim in [entries, name, amounts] {
            let error = refusal(&mut world, &with_entries(&claim));
            assert_eq!(error, Error::DamagedSave("a section claims more than it holds"));
        }
        let section = [b"NODE", &huge.to_le_bytes()[..]].concat();
        assert_eq!(refusal(&mut world, &seal(&section)), Error::DamagedSave("a section runs past the end"));
    }
}

#[test]
fn instances_that_the_budget_cannot_hold() {
    let save = start("pool ts of T at 200  T { }").save().unwrap();
    let mut world = start("pool ts of T  T { delay wide by 1000000 }");
    assert_eq!(refusal(&mut world, &save), Error::OverBudget { budget: 1 << 30 });
}

#[test]
fn states_that_could_never_be() {
    let mut world = start("pool ts of T  T { }");
    let pool = |amount, key, last, serials: &[i64]| {
        let columns = [&[last], serials, &[], &vec![0; serials.len()]].map(column).concat();
        entry(0, "ts", &[], &[amount], &[uint(7), text("T"), uint(key), int(last), columns])
    };
    let source = |parent, requests: &[i64]| entry(parent, "s", requests, &[], &[uint(1)]);
    assert!(
        world.load(&with_entries(&list(&[top_level(), pool(2, 1, 5, &[1, 5]), source(1, &[1, 1])]))).is_ok()
    );

    let cases = [
        (vec![pool(1 << 60, 1, 5, &[1, 5])], "is not the number of its instances"),
        (vec![pool(2, 1, 5, &[5, 5])], "the numbers of an instance pool's instances"),
        (vec![pool(2, 1, 4, &[1, 5])], "the numbers of an instance pool's instances"),
        (vec![pool(0, 0, 0, &[])], "the keys of its instance pools"),
        (vec![source(1, &[])], "a node lies in no instance"),
        (vec![source(0, &[1, 1])], "a request is impossible"),
        (vec![source(0, &[]), source(0, &[])], "two things have the same path"),
        (vec![entry(0, "p", &[], &[1, 2], &[uint(4), vec![0]])], "not one amount for each instance"),
        (vec![entry(0, "d", &[], &[3], &[uint(5), column(&[0, 1, 4])])], "what a delay holds"),
        (vec![entry(0, "g", &[], &[0], &[uint(6), column(&[0]), column(&[1, 0, 0])])], "a gate's state"),
        (vec![entry(0, "x", &[], &[], &[uint(8)])], "a section is malformed"),
    ];
    for (entries, cause) in cases {
        let error = refusal(&mut world, &with_entries(&list(&[vec![top_level()], entries].concat())));
        assert!(error.to_string().contains(cause), "`{error}` should say `{cause}`");
    }
}

#[test]
fn an_edited_save_with_a_correct_checksum_is_refused_or_runs() {
    let (save, mut world) = (busy_world().save().unwrap(), start(EVERY_KIND));
    let mut sections = sections_of(&save).to_vec();
    for bit in 0..sections.len() * 8 {
        sections[bit / 8] ^= 1 << (bit % 8);
        let before = world.state_hash();
        if world.load(&seal(&sections)).is_ok() {
            world.step().unwrap();
            assert_eq!(world.restore(&snapshot(&world)), Ok(()), "bit {bit}");
        } else {
            assert_eq!(world.state_hash(), before, "bit {bit}");
        }
        sections[bit / 8] ^= 1 << (bit % 8);
    }
}
