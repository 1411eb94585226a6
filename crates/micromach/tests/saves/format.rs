//! Writes saves from `docs/save-format.md` alone, without the library's codec.

use crate::support::*;

pub fn mix(word: u64) -> u64 {
    let word = (word ^ (word >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let word = (word ^ (word >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    word ^ (word >> 31)
}

pub const GOLDEN: u64 = 0x9e37_79b9_7f4a_7c15;

pub fn chain(hash: u64, word: u64) -> u64 {
    mix(hash.wrapping_add(GOLDEN) ^ word)
}

pub fn uint(number: u64) -> Vec<u8> {
    let (marker, size) = match number {
        0..=250 => return vec![number as u8],
        251..=0xffff => (251, 2),
        0x1_0000..=0xffff_ffff => (252, 4),
        _ => (253, 8),
    };
    [&[marker], &number.to_le_bytes()[..size]].concat()
}

pub fn int(number: i64) -> Vec<u8> {
    uint(((number << 1) ^ (number >> 63)) as u64)
}

pub fn text(text: &str) -> Vec<u8> {
    [uint(text.len() as u64), text.into()].concat()
}

pub fn list(items: &[Vec<u8>]) -> Vec<u8> {
    [uint(items.len() as u64), items.concat()].concat()
}

pub fn column(numbers: &[i64]) -> Vec<u8> {
    list(&numbers.iter().copied().map(int).collect::<Vec<_>>())
}

pub fn entry(parent: u64, name: &str, requests: &[i64], amounts: &[i64], body: &[Vec<u8>]) -> Vec<u8> {
    [uint(parent), text(name), column(requests), column(amounts), body.concat()].concat()
}

pub fn top_level() -> Vec<u8> {
    entry(0, "", &[], &[], &[uint(0)])
}

/// The body of a plain pool that no flow has touched, and that the game has set in these rows.
pub fn untouched_pool(set: &[i64]) -> [Vec<u8>; 3] {
    [uint(4), vec![0], column(set)]
}

pub fn parked_entry(entry: Vec<u8>, owners: &[i64]) -> Vec<u8> {
    [entry, column(owners)].concat()
}

pub fn section(tag: &str, contents: &[u8]) -> Vec<u8> {
    [tag.as_bytes(), &(contents.len() as u64).to_le_bytes(), contents].concat()
}

/// The clock of an `ordered` world with the seed 0.
pub fn clock(step: u64, waves: u64, next_key: u64) -> Vec<u8> {
    section("CLCK", &[step, waves, 0, 1, next_key].map(uint).concat())
}

pub fn seal(sections: &[u8]) -> Vec<u8> {
    seal_as(2, sections)
}

pub fn seal_as(version: u32, sections: &[u8]) -> Vec<u8> {
    let length = 28 + sections.len() as u64;
    let mut save = [b"\x89MMSAV\r\n", &version.to_le_bytes()[..], &length.to_le_bytes(), sections].concat();
    let mut padded = save.clone();
    padded.resize(save.len() / 8 * 8 + 8, 0);
    let checksum = padded.as_chunks().0.iter().fold(0, |hash, &word| chain(hash, u64::from_le_bytes(word)));
    save.extend(checksum.to_le_bytes());
    save
}

pub fn sections_of(save: &[u8]) -> &[u8] {
    &save[20..save.len() - 8]
}

#[test]
fn the_example_in_the_docs_is_what_the_library_writes() {
    let page = include_str!("../../../../docs/save-format.md");
    let block =
        |language: &str| page.split(&format!("```{language}")).nth(1).unwrap().split("```").next().unwrap();
    let listed = block("hex").lines().flat_map(|line| line.split('#').next().unwrap().split_whitespace());
    let bytes: Vec<_> = listed.map(|byte| u8::from_str_radix(byte, 16).unwrap()).collect();
    let world = after(2, block("mm"));
    assert_eq!(world.save().unwrap(), bytes, "{:02x?}", world.save());
    assert!(page.contains(&format!("`{:016x}`", world.state_hash())), "{:016x}", world.state_hash());
}

#[test]
fn every_kind_of_entry_is_written_as_documented() {
    let mut world = after(
        1,
        "pool gold at -70000 min -1e10  user source dig  delay cart by 3  gate scales  auto converter smith  drain bin
         auto source mine  mine -carry 2.5-> cart  seam: mine -carry 1.25-> scales  scales -4-> gold  pay: gold --> smith
         Shed shed  Shed { }  pool camps of Camp at 1  Camp { pool men of Man at 2 }  Man { }",
    );
    world.set_tag(instance(&world, "camps[1].men[2]"), 300).unwrap();
    world.fire(node("dig"), 1).unwrap();
    world.activate(node("dig")).unwrap();

    let instances = |key, serials: &[i64], numbers: &[i64], tags: &[i64]| {
        let made = serials.len() as i64;
        let columns = [&[made], serials, numbers, tags].map(column).concat();
        [uint(7), uint(key), int(made), columns]
    };
    let entries = [
        top_level(),
        entry(0, "shed", &[], &[], &[uint(0)]),
        entry(0, "camps", &[], &[1], &instances(1, &[1], &[], &[0])),
        entry(2, "men", &[], &[2], &instances(2, &[1, 2], &[1, 2], &[0, 300])),
        entry(0, "gold", &[], &[-70000], &[uint(4), vec![1], column(&[])]),
        entry(0, "dig", &[0, 2], &[], &[uint(1)]),
        entry(0, "cart", &[], &[2], &[uint(5), column(&[0, 2, 2])]),
        entry(0, "scales", &[], &[0], &[uint(6), column(&[4]), column(&[0, 1, 0])]),
        entry(0, "smith", &[0, 4], &[], &[uint(3)]),
        entry(0, "bin", &[], &[], &[uint(2)]),
        entry(0, "mine", &[], &[], &[uint(1)]),
    ];
    let ends = |origin, target| [1, origin, target, 0].map(uint).concat();
    let flows = [
        [uint(0), vec![0], ends(10, 6), uint(0), column(&[352_800_000 << 32])].concat(),
        [uint(0), vec![1], text("seam"), ends(10, 7), uint(0), column(&[176_400_000 << 32])].concat(),
        [uint(0), vec![1], text("pay"), ends(4, 8), uint(0), column(&[])].concat(),
    ];
    let [nodes, flows] = [section("NODE", &list(&entries)), section("FLOW", &list(&flows))];
    let sections = [clock(1, 1, 3), nodes, flows, section("PARK", &list(&[]))];
    assert_eq!(world.save().unwrap(), seal(&sections.concat()));
}

#[test]
fn what_is_parked_is_written_as_documented() {
    let mut world = start("pool ts of T at 2  T { pool xp at 3 }  gate g  drain bin  g --> bin");
    world.despawn(instance(&world, "ts[1]")).unwrap();
    set(&mut world, "ts[2].xp", 4);
    change(&mut world, "pool ts");

    let former = [uint(8), uint(1), int(2), [&[2][..], &[2], &[], &[0]].map(column).concat()];
    let parked = [
        parked_entry(top_level(), &[]),
        parked_entry(entry(0, "bin", &[], &[], &[uint(9)]), &[]),
        parked_entry(entry(0, "g", &[], &[0], &[uint(6), column(&[1]), column(&[0, 0, 0])]), &[]),
        parked_entry(entry(0, "ts", &[], &[1], &former), &[]),
        parked_entry(entry(3, "xp", &[], &[4], &untouched_pool(&[0])), &[2]),
    ];
    let nodes = [top_level(), entry(0, "ts", &[], &[1], &[uint(4), vec![1], column(&[])])];
    let [nodes, parked] = [section("NODE", &list(&nodes)), section("PARK", &list(&parked))];
    let sections = [clock(0, 0, 2), nodes, section("FLOW", &list(&[])), parked];
    assert_eq!(world.save().unwrap(), seal(&sections.concat()));
}

#[test]
fn a_section_from_a_later_release_is_skipped() {
    let save = busy_world().save().unwrap();
    let mut world = start(EVERY_KIND);
    world.load(&seal(&[&section("NEWS", b"anything"), sections_of(&save)].concat())).unwrap();
    assert_eq!(world.save().unwrap(), save);
}
