//! The four games, against the command's hashes and saves.

use std::fs;
use std::path::Path;

use bevy_micromach::micromach::Options;

use crate::game::{Game, TICK};

fn play(name: &str) {
    let folder = Path::new(&std::env::var_os("MICROMACH_GAMES").expect("MICROMACH_GAMES is set")).join(name);
    let read = |file: &str| fs::read(folder.join(file)).unwrap();
    let mut game = Game::new(&[]);
    for file in fs::read_dir(&folder).unwrap() {
        let file = file.unwrap().file_name().into_string().unwrap();
        game.write(&file, read(&file));
    }

    let model = format!("{name}.mm");
    let from_seed = game.start(&model, |economy| economy.with_options(Options::default().seed(7)));
    (0..50).for_each(|_| game.frame(20 * TICK));
    let from_save = game.start(&model, |economy| economy.with_save(read("half.save")));
    (0..50).for_each(|_| game.frame(20 * TICK));

    let hash = String::from_utf8(read("whole.hash")).unwrap();
    for economy in [from_seed, from_save] {
        game.economy = economy;
        assert_eq!(format!("{:016x}", game.world().state_hash()), hash.trim());
        assert!(game.world().save().unwrap() == read("whole.save"), "the saves differ");
    }
}

macro_rules! games {
    ($($name:ident)*) => {$(
        #[test]
        #[ignore = "needs what `bindings/games` writes, in the folder MICROMACH_GAMES"]
        fn $name() {
            play(stringify!($name));
        }
    )*};
}

games!(battle clicker factory live);
