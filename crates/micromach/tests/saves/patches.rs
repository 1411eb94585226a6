//! A patch that does at once most of what a live game's patches do.

use micromach::World;

use crate::support::*;

const OLD: &str = include_str!("patches/patch_1.mm");
const NEW: &str = include_str!("patches/patch_2.mm");

fn values_after_the_patch(save: &[u8]) -> (World, [i64; 8]) {
    let (mut world, _) = World::from_save(&compile(NEW), save, 0).unwrap();
    run(&mut world, 1);
    let xp = (1..=3).map(|hero| get(&world, &format!("party[{hero}].xp"))).sum();
    let [coins, gold, gems, farms, dust, recipe, till] =
        ["coins", "gold", "gems", "farms", "dust", "machines[1].recipe", "cafe.till"]
            .map(|path| get(&world, path));
    (world, [coins, gold, gems, farms, dust, recipe, xp, till])
}

#[test]
fn the_patch_costs_the_player_nothing() {
    let mut world = start(OLD);
    world.add(node("gems"), 50).unwrap();
    set(&mut world, "machines[1].recipe", 1);
    run(&mut world, 1);
    world.add(node("gems"), -50).unwrap();
    run(&mut world, 98);

    let (mut world, values) = values_after_the_patch(&world.save().unwrap());
    assert_eq!(values, [300, 0, 0, 7, 1, 1, 300, 200]);
    assert_eq!(parked(&world), [("relics", 2)]);
    assert_eq!(change(&mut world, &format!("{NEW} pool relics at 2")), ["brought back `relics`, with 2"]);
}

/// Format 1 cannot tell that the game had set `gems` and `recipe`, which held their old `at`.
#[test]
fn the_patch_opens_a_save_of_format_1() {
    let (world, values) = values_after_the_patch(include_bytes!("released/1/patch_1.mmsave"));
    assert_eq!(values, [300, 0, 100, 7, 1, 3, 300, 200]);
    assert_eq!(parked(&world), [("relics", 2)]);
}
