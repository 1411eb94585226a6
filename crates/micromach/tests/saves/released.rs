//! Saves that released versions wrote, in a folder for each format. Every later release must open
//! them, so neither the files nor the values here ever change.

use micromach::{Policy, World};

use crate::support::*;

const FIRST_STATE: &[u8] = include_bytes!("released/1/first_state.mmsave");
const BUSY: &[u8] = include_bytes!("released/1/busy.mmsave");
const TOWN: &[u8] = include_bytes!("released/1/town.mmsave");
const TOWN_MODEL: &str = include_str!("released/1/town.mm");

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

/// The values are those with which the release that wrote the save goes on.
#[test]
fn labelled_remainders_requests_and_a_gate_among_instances_of_format_1() {
    let (mut world, report) = World::from_save(&compile(TOWN_MODEL), TOWN, 0).unwrap();
    assert!(report.is_empty(), "{report}");
    let mut next = || {
        run(&mut world, 1);
        let squares = (1..=3).map(|home| get(&world, &format!("homes[{home}].tank")).pow(2)).sum();
        [get(&world, "light"), get(&world, "rings"), squares]
    };
    let expected = [[11, 7, 538], [12, 8, 675], [14, 9, 838], [15, 10, 1009], [16, 11, 1206], [17, 12, 1411]];
    assert_eq!(expected.map(|_| next()), expected);
}

#[test]
fn in_format_1_a_pool_counts_as_set_where_it_has_left_its_at() {
    let later = ["at 5", "at 2", "at 4", "at (10 * wave)"]
        .iter()
        .fold(TOWN_MODEL.into(), |text: String, at| text.replace(at, "at 1"));
    let (world, _) = World::from_save(&compile(&later), TOWN, 0).unwrap();
    let paths = ["tax", "fee", "homes[1].size", "homes[2].size", "homes[1].walls"];
    assert_eq!(paths.map(|path| get(&world, path)), [9, 1, 1, 6, 30]);
}

#[test]
fn a_save_of_format_1_becomes_the_save_that_the_same_play_gives_now() {
    let mut world = start(TOWN_MODEL);
    run(&mut world, 1);
    set(&mut world, "tax", 9);
    run(&mut world, 1);
    set(&mut world, "homes[2].size", 6);
    run(&mut world, 5);
    let (opened, _) = World::from_save(world.program(), TOWN, 0).unwrap();
    assert_eq!(opened.state_hash(), world.state_hash());
    assert_eq!(open(FIRST_STATE).save(), start(EVERY_KIND).save());
}

#[test]
fn a_game_in_progress_of_format_2() {
    let mut world = open(include_bytes!("released/2/busy.mmsave"));
    assert_eq!(world.state_hash(), open(BUSY).state_hash());
    assert_eq!(next_values(&mut world, "swords", 1), [11]);
    assert_eq!(next_values(&mut world, "tips", 5), [6, 6, 6, 8, 8]);
}

#[test]
fn parked_state_of_format_2() {
    let (mut world, _) =
        World::from_save(&compile(LITTLE), include_bytes!("released/2/parked.mmsave"), 0).unwrap();
    assert!(parked(&world).contains(&("cart", 9)));
    change(&mut world, &EVERY_KIND.replace("price at 3", "price at 5"));
    let paths = ["price", "cart", "bank.vault", "camps[2].miners[1].ore", "camps[3].miners"];
    assert_eq!(paths.map(|path| get(&world, path)), [4, 9, 9, 4, 3]);
}

#[test]
fn reals_choices_actions_timers_and_families_of_format_2() {
    let (text, table) = (include_str!("released/2/game.mm"), include_str!("released/2/game.csv"));
    let save = include_bytes!("released/2/game.mmsave");
    let (mut world, report) = World::from_save(&compile_with(text, &[("game.csv", table)]), save, 0).unwrap();
    assert!(report.is_empty(), "{report}");
    assert_eq!(parked(&world), [("job", 0), ("stock.gem", 7), ("take.gem", 1)]);
    assert_eq!(world.get_big(node("vast")).unwrap().to_string(), "1.953125e400");
    let health = |path| world.get_real(world.locate(path).unwrap()).unwrap();
    assert_eq!(["units[1].health", "units[2].health"].map(health), [0.625, 0.75]);
    // The keys were `wood`, which was then the first row.
    let paths = ["wait", "stock.iron", "job", "units[1].wish", "units[2].wish"];
    assert_eq!(paths.map(|path| get(&world, path)), [6, 2, 0, 1, 1]);

    // These show the count of successes, a remainder and the parked key.
    fire(&mut world, "open");
    assert_eq!(get(&world, "loot"), 632_823);
    assert_eq!(next_values(&mut world, "cell[2]", 2), [1, 2]);
    change_to(&mut world, &compile_with(text, &[("game.csv", format!("{table}gem,7\n"))]));
    assert_eq!((get(&world, "job"), get(&world, "stock.gem"), parked(&world)), (2, 7, vec![]));
}
