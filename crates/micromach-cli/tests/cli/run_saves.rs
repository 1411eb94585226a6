//! `micromach run`: saves, hashes and changes of the model.

use std::fs;

use crate::support::Folder;

const MINE: &str = "auto source mine  pool gold  pay: mine -3-> gold";
const DICE: &str = "auto source s  pool gold  s -1..1000-> gold  user drain spend  gold -1..9-> spend";

#[test]
fn a_run_cut_by_a_save_equals_the_whole() {
    let folder = Folder::with(&[("m", DICE)]);
    let whole = folder.micromach("run m --seed 7 --player random --steps 50 --hash").exits(0).stdout;
    assert!(whole.len() == 17 && u64::from_str_radix(whole.trim(), 16).is_ok(), "{whole}");
    let part = folder.micromach("run m --seed 7 --player random --steps 20 --hash --save s").exits(0);
    assert_ne!(part.stdout, whole);
    folder.micromach("run m --player random --load s --steps 30 --hash --watch 'gold * 2'").prints(&whole);
    let reseeded = folder.micromach("run m --player random --load s --steps 30 --hash --seed 8");
    reseeded.prints(&whole).says("--seed is ignored");
}

#[test]
fn a_save_opens_in_another_model_with_a_report() {
    let folder = Folder::with(&[
        ("old", &format!("{MINE}  pool wood")),
        ("new", "pool coins was gold"),
        ("less", "pool wood"),
    ]);
    folder.micromach("run old --steps 4 --save s").exits(0);
    let renamed = folder.micromach("run new --load s --steps 1 --format csv --do '5 add coins 1'");
    renamed.exits(0).prints("step,coins\n4,12\n5,13\n").says("renamed `gold` to `coins`");
    folder.micromach("run less --load s").exits(0).says("warning").says("parked `gold`, which held 12");
}

#[test]
fn another_games_save_is_refused() {
    let folder = Folder::with(&[("mine", MINE), ("other", "pool wood"), ("kept", "kept")]);
    folder.micromach("run mine --save s").exits(0);
    folder.micromach("run other --load s --save kept").exits(2).says("another game's").prints("");
    assert_eq!(folder.read("kept"), "kept");
}

#[test]
fn forget_tells_what_was_parked_and_takes_no_argument() {
    let folder = Folder::with(&[("m", MINE), ("empty", ""), ("script", "3 forget  # for good")]);
    let run = |flags: &str| {
        let away = "--do '2 reload empty' --do '4 reload m'";
        folder.micromach(&format!("run m --steps 4 --final --format csv {away} {flags}"))
    };
    run("").exits(0).prints("step,gold\n4,6\n");
    run("--script script").exits(0).prints("step,gold\n4,3\n").says("forgot what was parked");
    run("--do '1 forget'").exits(0).prints("step,gold\n4,6\n").says("nothing is parked");
    run("--do '3 forget gold'").exits(2).says("write forget, with nothing after it");
}

#[test]
fn the_memory_budget_is_the_runs_and_not_the_saves() {
    let folder =
        Folder::with(&[("m", "Ant { pool food }  pool ants of Ant  auto any source s  s -1000-> ants")]);
    let ants = |flags: &str| {
        let outcome = folder.micromach(&format!("run m --steps 20 --final --format json {flags}")).exits(0);
        outcome.json()["values"]["ants"].as_i64().unwrap()
    };
    let cramped = ants("--memory-budget 64K --save s");
    assert!(cramped < 20_000);
    assert_eq!(ants("--load s"), cramped + 20_000);
    assert_eq!(ants("--load s --memory-budget 64K"), cramped);
}

#[test]
fn a_bad_save_is_refused_and_nothing_is_overwritten() {
    let folder = Folder::with(&[("m", MINE), ("kept", "kept")]);
    folder.micromach("run m --save s").exits(0);
    let save = fs::read(folder.path().join("s")).unwrap();
    folder.write("s", &save[..save.len() - 3]);
    folder.micromach("run m --load s --save kept").exits(2).says("cannot load `s`");
    folder.micromach("run m --do '3 set gold -1' --save kept").exits(2);
    folder.micromach("run m --save ./m").exits(2).says("it is the model");
    folder.micromach("run m --save no/s").exits(2).says("there is no folder").prints("");
    assert_eq!((folder.read("kept"), folder.read("m")), ("kept".into(), MINE.into()));
}

#[test]
fn amending_and_reloading_keep_the_state() {
    let folder = Folder::with(&[
        ("m", MINE),
        ("patch", "pay: mine -10-> gold  pool gems at 1"),
        ("new", "pool gems at 1  pool wood at 2"),
    ]);
    let outcome = folder.micromach("run m --steps 3 --format csv --do '2 amend patch' --do '3 reload new'");
    let outcome = outcome.exits(0).prints("step,gold,gems,wood\n0,0,,\n1,3,,\n2,13,1,\n3,,1,2\n");
    outcome.says("added `gems`").says("parked `gold`, which held 13");
}

#[test]
fn a_reload_that_does_not_compile_is_found_before_the_run() {
    let folder = Folder::with(&[("m", MINE), ("bad", "pool")]);
    folder.micromach("run m --do '5 reload bad'").exits(2).says("bad:1:").prints("");
}
