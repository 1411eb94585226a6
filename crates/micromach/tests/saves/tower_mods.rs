//! MM-Lib's tower defence takes its five later modifications while it runs.
//!
//! Its files are not part of this repository. To run the test, name their folder:
//!
//! ```sh
//! MM_LIB_MODS=folder cargo test -p micromach --test saves -- --ignored tower_mods
//! ```

use std::fs;

use micromach::{Options, Program, Source, World};

use crate::support::*;

/// The files `mod1…mm` to `mod8…mm`.
fn mods() -> Vec<String> {
    let folder = std::env::var("MM_LIB_MODS").expect("MM_LIB_MODS names the folder of the mods");
    let mut paths: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.retain(|path| path.file_name().unwrap().to_string_lossy().starts_with("mod"));
    paths.sort();
    paths.iter().map(|path| fs::read_to_string(path).unwrap()).collect()
}

#[track_caller]
fn fire(world: &mut World, path: &str, times: u32) {
    assert_eq!(world.fire(world.locate(path).unwrap(), times).unwrap().count, times, "{path}");
}

#[test]
#[ignore = "needs MM-Lib's files"]
fn towers_and_bases_keep_their_state_through_mods_4_to_8() {
    let mods = mods();
    let sources: Vec<_> = mods.iter().map(|text| Source::new("mod.mm", text)).collect();
    let world = &mut World::new(&Program::compile(&sources[..3]).unwrap(), Options::default()).unwrap();
    fire(world, "buyTower", 2);
    fire(world, "buyBase", 1);
    fire(world, "spawn", 20);
    let alive = ["towers[1]", "towers[2]", "bases[1]"].map(|path| instance(world, path));
    (1..).zip(alive).for_each(|(tag, instance)| world.set_tag(instance, tag).unwrap());
    let take_mod = |world: &mut World, number: usize| {
        let amended = world.program().amend(&sources[number - 1..number]).unwrap();
        migrate(world, &amended);
        run(world, 1);
        assert_eq!(alive.map(|instance| world.tag(instance)), [Ok(1), Ok(2), Ok(3)]);
    };

    take_mod(world, 4);
    fire(world, "towers[2].killCreep", 2);
    assert_eq!(["towers[1].range", "towers[2].range"].map(|path| get(world, path)), [150, 160]);

    take_mod(world, 5);
    fire(world, "bases[1].hitByEssence", 2);
    fire(world, "bases[1].hitByCreep", 1);
    assert_eq!(
        ["towers[2].xp", "bases[1].heat", "bases[1].HP", "gold"].map(|path| get(world, path)),
        [2, 2, 4, 35]
    );

    take_mod(world, 6);
    fire(world, "towers[2].killCreep", 1);
    assert_eq!(get(world, "towers[2].xp"), 5);

    take_mod(world, 7);
    fire(world, "bases[1].hitByEssence", 1);
    assert_eq!(["bases[1].heat", "bases[1].HP", "gold"].map(|path| get(world, path)), [3, 4, 36]);

    take_mod(world, 8);
    fire(world, "towers[2].upgradeReaping", 1);
    let paths = ["towers[2].xp", "towers[2].soulReaping", "towers[2].range", "towers[1].xp"];
    assert_eq!(paths.map(|path| get(world, path)), [3, 1, 150, 0]);
}
