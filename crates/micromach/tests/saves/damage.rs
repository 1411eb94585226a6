//! Saves that must be refused: by name, in little memory, and with the world left as it was.

use micromach::{Error, Options, World};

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
    with_sections(entries, &list(&[]), &list(&[]))
}

fn with_sections(entries: &[u8], flows: &[u8], parked: &[u8]) -> Vec<u8> {
    seal(
        &[clock(0, 0, 9), section("NODE", entries), section("FLOW", flows), section("PARK", parked)].concat(),
    )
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
    save[8] = 3;
    let message = "the save has the newer format 3, and this library reads up to format 2";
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
    let wide = compile("pool ts of T  T { delay wide by 64 }");
    let mut world = World::new(&wide, Options::default().memory_budget(100_000)).unwrap();
    assert_eq!(refusal(&mut world, &save), Error::OverBudget { budget: 100_000 });
}

#[test]
fn states_that_could_never_be() {
    let mut world = start("pool ts of T  T { }");
    let pool = |amount, key, last, serials: &[i64]| {
        let columns = [&[last], serials, &[], &vec![0; serials.len()]].map(column).concat();
        entry(0, "ts", &[], &[amount], &[uint(7), uint(key), int(last), columns])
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
        (vec![entry(0, "p", &[], &[1, 2], &untouched_pool(&[]))], "not one amount for each instance"),
        (vec![entry(0, "p", &[], &[1], &untouched_pool(&[1]))], "set in an instance that it lacks"),
        (vec![entry(0, "x", &[], &[], &[uint(9)])], "a node is of no kind"),
        (vec![entry(0, "d", &[], &[3], &[uint(5), column(&[0, 1, 4])])], "what a delay holds"),
        (vec![entry(0, "g", &[], &[0], &[uint(6), column(&[0]), column(&[1, 0, 0])])], "a gate's state"),
        (vec![entry(0, "c", &[], &[1], &[uint(11), list(&[text("iron")])])], "a choice has no key"),
        (vec![entry(0, "a", &[], &[], &[uint(12)])], "not one amount for each instance"),
        (vec![entry(0, "x", &[], &[], &[uint(13)])], "a section is malformed"),
    ];
    for (entries, cause) in cases {
        let error = refusal(&mut world, &with_entries(&list(&[vec![top_level()], entries].concat())));
        assert!(error.to_string().contains(cause), "`{error}` should say `{cause}`");
    }
}

#[test]
fn words_that_are_no_real_number() {
    let mut world = start("real pool x");
    let save = |first: f64, scales: &[i64]| {
        let body = [uint(10), vec![1], column(&[]), column(scales)];
        with_entries(&list(&[top_level(), entry(0, "x", &[], &[first.to_bits() as i64], &body)]))
    };
    world.load(&save(1.5, &[1])).unwrap();
    assert_eq!(world.get_real(node("x")), Ok(1.5 * 2f64.powi(512)));
    let firsts = [f64::NAN, f64::INFINITY, -0.0, 1e300, 5e-324].map(|first| save(first, &[0]));
    let scales = [save(0.0, &[1]), save(1.5, &[1 << 44]), save(1.5, &[i64::MIN]), save(1.5, &[])];
    for save in firsts.iter().chain(&scales) {
        assert_eq!(refusal(&mut world, save), Error::DamagedSave("a real amount is no number"));
    }
}

#[test]
fn parked_state_that_could_never_be() {
    let mut world = start("pool gold");
    let live = list(&[top_level(), entry(0, "gold", &[], &[1], &untouched_pool(&[]))]);
    let pool = |parent, name, amounts: &[i64], owners: &[i64]| {
        parked_entry(entry(parent, name, &[], amounts, &untouched_pool(&[])), owners)
    };
    let bare = |kind| parked_entry(entry(0, "x", &[], &[], &[uint(kind)]), &[]);
    let save = |parked| {
        with_sections(&live, &list(&[]), &list(&[vec![parked_entry(top_level(), &[])], parked].concat()))
    };
    world.load(&save(vec![bare(9), pool(1, "xp", &[1, 2], &[4, 7])])).unwrap();
    assert_eq!(parked(&world), [("x.xp", 3)]);

    let cases = [
        (vec![pool(0, "gold", &[1], &[])], "two things have the same path"),
        (vec![pool(0, "p", &[1], &[]), pool(0, "p", &[1], &[])], "two things have the same path"),
        (vec![pool(1, "p", &[1], &[])], "a node lies in no instance"),
        (vec![pool(0, "p", &[1], &[1])], "what is parked is impossible"),
        (
            vec![parked_entry(entry(0, "c", &[], &[0], &[uint(11), list(&[text("a"), text("b")])]), &[])],
            "what is parked",
        ),
        (vec![bare(1)], "what is parked is impossible"),
        (vec![parked_entry(entry(0, "p", &[0, 1], &[1], &untouched_pool(&[])), &[])], "what is parked"),
        (vec![bare(9), pool(1, "xp", &[1, 2], &[4])], "not one amount for each instance"),
        (
            vec![parked_entry(entry(0, "g", &[], &[0], &[uint(6), column(&[2]), column(&[])]), &[])],
            "a gate's",
        ),
    ];
    for (parked, cause) in cases {
        let error = refusal(&mut world, &save(parked));
        assert!(error.to_string().contains(cause), "`{error}` should say `{cause}`");
    }
}

#[test]
fn flows_that_could_never_be() {
    let mut world = start("pool gold");
    let flow = |label: &[u8], ends: &[u8], remainder| {
        [&uint(0), label, ends, &uint(0), &column(&[remainder])].concat()
    };
    let (label, none) = ([vec![1], text("f")].concat(), [0]);
    let save = |flows: &[Vec<u8>]| with_sections(&list(&[top_level()]), &list(flows), &list(&[]));
    world.load(&save(&[flow(&label, &none, (705_600_000 << 32) - 1)])).unwrap();
    for flow in [flow(&label, &none, 705_600_000 << 32), flow(&none, &none, 0), flow(&none, &[1, 0, 1, 0], 0)]
    {
        assert_eq!(
            refusal(&mut world, &save(&[flow])),
            Error::DamagedSave("a flow's remainder is impossible")
        );
    }
    let twice = save(&[flow(&label, &none, 0), flow(&label, &none, 0)]);
    assert_eq!(refusal(&mut world, &twice), Error::DamagedSave("two things have the same path"));
}

#[test]
fn long_names_around_many_nodes_take_memory_in_proportion() {
    let group = entry(0, &"n".repeat(1 << 20), &[], &[], &[uint(0)]);
    let pools = (0..1000).map(|index| entry(1, &format!("p{index}"), &[], &[1], &untouched_pool(&[])));
    let save = with_entries(&list(&[top_level(), group].into_iter().chain(pools).collect::<Vec<_>>()));
    let mut world = start("");
    let counted = allocation_counter::measure(|| _ = world.load(&save).unwrap());
    assert!(world.parked().len() == 1000 && counted.bytes_max < 16 << 20, "{counted:?}");
}

/// What loads must also give a save that loads, under the model that has it all and under one that has little.
#[test]
fn an_edited_save_with_a_correct_checksum_is_refused_or_runs() {
    let format_1 = include_bytes!("released/1/busy.mmsave").to_vec();
    let saves =
        [(1, format_1), (2, busy_world().save().unwrap()), (2, world_with_much_parked().save().unwrap())];
    let (game, programs) = (busy_game(), [EVERY_KIND, LITTLE].map(compile));
    let cases = saves.iter().flat_map(|save| programs.iter().map(move |program| (save, program)));
    for ((version, save), program) in cases.chain([(&(2, game.save().unwrap()), game.program())]) {
        let mut world = World::new(program, Options::default().memory_budget(1 << 16)).unwrap();
        let mut sections = sections_of(save).to_vec();
        for bit in 0..sections.len() * 8 {
            sections[bit / 8] ^= 1 << (bit % 8);
            let before = world.state_hash();
            if world.load(&seal_as(*version, &sections)).is_ok() {
                world.step().unwrap();
                assert_eq!(world.restore(&snapshot(&world)), Ok(()), "bit {bit}");
                assert_eq!(world.load(&world.save().unwrap()).err(), None, "bit {bit}");
            } else {
                assert_eq!(world.state_hash(), before, "bit {bit}");
            }
            sections[bit / 8] ^= 1 << (bit % 8);
        }
    }
}
