//! Loading, and hot reload.

use std::fs;

use bevy_micromach::micromach::Period;
use bevy_micromach::*;

use crate::game::{GOLD, Game, MINE};

const SHOP: &str = "use \"parts/mine.mm\"  let bonus = 1";
const PART: &str = "table ores = \"../ores #1.csv\"  let rate = ores.iron.worth
    auto source mine  pool gold  mine -rate-> gold";
const TABLE: &str = "town/ores #1.csv";

fn ores(worth: &str) -> String {
    format!("ore,worth\niron,{worth}\n")
}

fn shop() -> Game {
    let files = [("town/shop.mm", SHOP), ("town/parts/mine.mm", PART), (TABLE, &ores("3"))];
    let mut game = Game::with_watcher(&files, true);
    game.start("town/shop.mm", |economy| economy);
    game.wait_for_value("rate", 3);
    game
}

#[test]
fn each_file_of_a_model_reloads_it_and_the_game_goes_on() {
    let mut game = shop();
    game.ticks(2);
    game.write(TABLE, ores("5"));
    game.wait_for_value("rate", 5);
    game.write("town/parts/mine.mm", PART.replace(".worth", ".worth * 2"));
    game.wait_for_value("rate", 10);
    game.write("town/shop.mm", SHOP.replace('1', "2"));
    game.wait_for_value("bonus", 2);
    game.ticks(1);
    assert_eq!(game.get("gold"), 16);
}

#[test]
fn a_file_that_is_saved_by_renaming_reloads_it() {
    let mut game = shop();
    game.write("town/ores.tmp", ores("5"));
    fs::rename(game.path("town/ores.tmp"), game.path(TABLE)).unwrap();
    game.wait_for_value("rate", 5);
}

#[test]
fn a_table_may_be_as_a_spreadsheet_saves_it() {
    let mut game = shop();
    let text = format!("\u{feff}{}", ores("7").replace('\n', "\r\n"));
    game.write(TABLE, text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    game.wait_for_value("rate", 7);
}

#[test]
fn a_broken_edit_is_told_and_the_old_model_runs_until_it_is_mended() {
    let mut game = shop();
    game.write("town/parts/mine.mm", PART.replace("-> gold", "-> glod"));
    game.wait_for_error("glod");
    assert!(game.error().unwrap().contains("town/parts/mine.mm"));
    game.ticks(2);
    assert_eq!(game.get("gold"), 6);

    game.write("town/parts/mine.mm", PART.replace(".worth", ".worth + 1"));
    game.wait_for_value("rate", 4);
    assert_eq!(game.get("gold"), 6);
}

#[test]
fn a_table_that_an_edit_names_may_come_later() {
    let mut game = shop();
    game.write("town/parts/mine.mm", PART.replace("../ores #1", "new"));
    game.wait_for_error("`town/parts/new.csv` is missing");
    game.write("town/parts/new.csv", "ore,price\niron,8");
    game.wait_for_error("worth");
    game.write("town/parts/new.csv", ores("8"));
    game.wait_for_value("rate", 8);
}

#[test]
fn an_economy_starts_when_the_last_of_its_files_has_come() {
    let mut game = Game::with_watcher(&[("town/parts/other.mm", "")], true);
    game.spawn("town/shop.mm", |economy| economy);
    game.wait_for_error("town/shop.mm");
    game.write("town/shop.mm", SHOP);
    game.wait_for_error("`town/parts/mine.mm` is missing");
    game.write("town/parts/mine.mm", PART);
    game.wait_for_error("`town/ores #1.csv` is missing");
    assert!(!game.is_running());
    game.write(TABLE, ores("3"));
    game.wait_for_value("rate", 3);
}

#[test]
fn two_models_that_use_each_other_can_be_mended() {
    let files = [("a.mm", "use \"b.mm\"  let a = 1"), ("b.mm", "use \"a.mm\"  let b = oops")];
    let mut game = Game::with_watcher(&files, true);
    let [first, _] = ["a.mm", "b.mm"].map(|name| {
        let economy = game.spawn(name, |economy| economy);
        game.wait_for::<EconomyFailed>();
        economy
    });
    game.write("b.mm", "let b = 2");
    game.economy = first;
    game.wait_for_value("b", 2);
}

#[test]
fn overrides_totals_and_watches_outlast_a_reload() {
    let mut game = Game::with_watcher(&[("game.mm", MINE)], true);
    game.start("game.mm", |it| it.with_override("rate", 10).with_totals(["gold"]).watching(["gold"]));
    game.ticks(2);
    game.write("game.mm", format!("{MINE}  pool gems at 4"));
    game.wait_for_value("gems", 4);
    game.ticks(1);
    assert_eq!(game.world().total(GOLD, Period::Running).unwrap().earned.whole(), 30);
    assert_eq!(game.heard::<EconomyEvent>().len(), 3);
}

#[test]
fn overrides_may_change_in_play_and_a_wrong_one_changes_nothing() {
    let mut game = Game::of(MINE);
    game.settings().overrides.insert("rate".into(), "5".into());
    game.ticks(1);
    game.settings().overrides.insert("rat".into(), "7".into());
    game.ticks(1);
    game.wait_for_error("did you mean `rate`?");
    game.settings().overrides.clear();
    game.ticks(1);
    assert_eq!((game.get("gold"), game.error()), (13, None));
    assert_eq!(game.heard::<EconomyReloaded>().len(), 2);
}

#[test]
fn a_reload_waits_for_an_open_transaction() {
    let mut game = Game::of(MINE);
    game.world().begin().unwrap();
    game.change_model(&MINE.replace('3', "4"));
    assert_eq!((game.get("rate"), game.error()), (3, None));
    game.world().commit().unwrap();
    game.wait_for_value("rate", 4);
}

#[test]
fn a_wrong_path_in_the_settings_is_named() {
    let mut game = Game::new(&[("game.mm", MINE)]);
    game.spawn("game.mm", |economy| economy.watching(["gold", "glod"]));
    game.wait_for_error("cannot watch `glod`");
    game.spawn("game.mm", |economy| economy.with_totals(["gold", "glod"]));
    game.wait_for_error("cannot keep totals for `glod`");
    game.spawn("game.mm", |economy| economy.with_totals(["mine"]));
    game.wait_for_error("cannot keep totals for `mine`");
    game.ticks(3);
    assert!(game.heard::<EconomyFailed>().is_empty() && game.heard::<EconomyStarted>().is_empty());
}

#[test]
fn a_model_reads_only_files_among_the_assets() {
    let files =
        [("out.mm", "use \"../own.mm\""), ("../own.mm", MINE), ("odd.mm", "use \"a.mm\""), ("a.mm/b", "")];
    let mut game = Game::new(&files);
    game.spawn("out.mm", |economy| economy);
    game.wait_for_error("`../own.mm` is outside the folder of assets");
    game.spawn("odd.mm", |economy| economy);
    game.wait_for_error("cannot read `a.mm`");
}

#[test]
fn economies_of_one_model_are_apart_and_all_reload() {
    let mut game = Game::with_watcher(&[("game.mm", MINE)], true);
    let first = game.start("game.mm", |economy| economy);
    game.ticks(1);
    game.start("game.mm", |economy| economy.with_override("rate", 100));
    game.write("game.mm", format!("{}  pool gems at 1", MINE.replace('3', "4")));
    game.wait_for_value("gems", 1);
    game.ticks(1);
    assert_eq!(game.get("gold"), 100);
    game.economy = first;
    assert_eq!(game.get("gold"), 7);
}
