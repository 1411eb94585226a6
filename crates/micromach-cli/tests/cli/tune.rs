//! `micromach tune`.

use std::fs;

use serde_json::json;

use crate::support::{Folder, micromach, micromach_with_input};

const SHOP: &str = "table items = \"items.csv\"
let wage = 5 // an hour
let day = 24
auto source job  pool gold  pool swords
job -wage-> gold
user action buy { gold -items.sword.price-> drain  source --> swords }
";
const ITEMS: &str = "Name;Price\r\nAxe;2,5\r\nSword;\"40\"\r\n";
const SWORDS: &str =
    "--vary items[sword].price=1..900 --goal 'mean(swords) = 4' --player priority:buy --runs 1 --steps 101";

fn shop() -> Folder {
    Folder::with(&[
        ("shop.mm", SHOP),
        ("items.csv", ITEMS),
        ("daily.rules", "when mod(now, day) == 0 : fire buy max"),
    ])
}

#[test]
fn the_json_has_the_values_and_what_fresh_seeds_measure() {
    let flags = "--vary wage=1..1000 --goal 'median(gold) = 7600' --runs 3 --steps 10 --seed 100 --json";
    let found = shop().micromach(&format!("tune shop.mm {flags}")).exits(0).json();
    assert_eq!(found["values"], json!({"wage": 760}));
    assert_eq!(
        (&found["goals"][0]["measured"], &found["goals"][0]["interval"]),
        (&json!(7600), &json!([7600, 7600]))
    );
    assert_eq!(found["fresh"], json!({"seed": 112, "runs": 3}));
}

#[test]
fn one_flag_takes_several_ranges_or_goals() {
    let flags = "--vary wage=1..99 day=1..99 --goal 'mean(gold) = 700' 'mean(day) = 12' --runs 1 --json";
    let found = shop().micromach(&format!("tune shop.mm {flags}")).exits(0).json();
    assert_eq!(found["values"], json!({"wage": 7, "day": 12}));
}

#[test]
fn a_miss_gives_the_nearest_values_and_the_reason() {
    let tune = |flags: &str| {
        shop().micromach(&format!("tune shop.mm --vary wage=1..50 --runs 1 --steps 10 {flags}"))
    };
    let found = tune("--goal 'mean(gold) = 7600' --json").exits(1).json();
    assert_eq!(
        (&found["values"]["wage"], &found["findings"][0]["kind"]),
        (&json!(50), &json!("out_of_reach"))
    );
    tune("--goal 'mean(gold) <= 100' --goal 'p90(gold) >= 200'")
        .exits(1)
        .shows("conflict: each can be met alone");
    tune("--goal 'mean(gold) = 74'").exits(1).shows("70 with wage=7 and 80 with wage=8");
    tune("--goal 'mean(gold) = 74' --tolerance 10%").exits(0);
    tune("--goal 'mean(gold) = 70' --vary day=1..99").exits(0).shows("`day` has no effect");
    tune("--goal 'mean(gold) = 400' --max-candidates 2").exits(3).shows("--max-candidates");
    tune("--goal 'mean(gold / (wage - 5)) = 20'")
        .exits(0)
        .says("bad, such as wage=5: on seed 0, a division by zero");
}

#[test]
fn each_goal_has_its_own_player() {
    let goals = "--milestone 'armed=swords > 0' --goal 'median(armed) = 2 * day for rules:daily.rules' \
        --goal 'median(armed) = 30 for priority:buy' --goal 'mean(gold) = 700'";
    let flags = "--vary wage=1..100 --vary items.sword.price=1..9000 --runs 1 --json";
    let found = shop().micromach(&format!("tune shop.mm {goals} {flags}")).exits(0).json();
    assert_eq!(found["values"]["wage"], 7);
    assert!((204..=210).contains(&found["values"]["items.sword.price"].as_i64().unwrap()), "{found}");
}

#[test]
fn bad_input_is_shown_in_its_place() {
    let folder = shop();
    folder.write("bad.rules", "fire buy\nfire bye");
    for (flags, place) in [
        ("--vary wage=1..x --goal 'mean(gold) = 1'", "<vary>:1:9"),
        ("--vary items[swort].price=1..9 --goal 'mean(gold) = 1'", "did you mean `sword`?"),
        ("--vary wage=1..9 --tune wage=3 --goal 'mean(gold) = 1'", "tuned already"),
        ("--vary wage=1..9 --goal 'mean(golt) = 1'", "<goal>:1:6"),
        ("--vary wage=1..9 --goal 'mean(gold) = 1 for priority:bye'", "<goal>:1:20"),
        ("--vary wage=1..9 --goal 'mean(gold) = 1 for rules:bad.rules'", "bad.rules:2:6"),
        ("--vary wage=1..9 --goal 'mean(gold) = 1' --tolerance 5", "such as 5%"),
    ] {
        folder.micromach(&format!("tune shop.mm {flags}")).exits(2).prints("").says(place);
    }
}

#[test]
fn what_is_written_gives_the_tuned_results() {
    let folder = shop();
    folder
        .micromach(&format!("tune shop.mm {SWORDS} --vary wage=1..9 --goal 'mean(gold) = 1e6' --write"))
        .exits(1);
    assert_eq!((folder.read("shop.mm"), folder.read("items.csv")), (SHOP.into(), ITEMS.into()));

    let flags = format!("{SWORDS} --vary wage=1..9 --goal 'mean(gold) = 707 for idle' --write --json");
    let found = folder.micromach(&format!("tune shop.mm {flags}")).exits(0).json();
    assert_eq!(folder.read("shop.mm"), SHOP.replace('5', "7"));
    assert_eq!(
        folder.read("items.csv"),
        ITEMS.replace("40", &found["values"]["items[sword].price"].to_string())
    );
    let run = "run shop.mm --player priority:buy --steps 101 --final --watch swords --format csv";
    folder.micromach(run).shows("\n101,4\n");
    folder.micromach(&format!("tune shop.mm {flags}")).exits(0).says("has these values already");
}

#[test]
fn what_cannot_be_written_is_refused_at_once() {
    let flags = "--vary x=1..9 --goal 'mean(x) = 2' --write";
    micromach_with_input(&format!("tune - {flags}"), "let x = 1")
        .exits(2)
        .prints("")
        .says("`<stdin>`, which is no file");

    let folder = Folder::with(&[("m.mm", "let x = 1")]);
    let mut permissions = fs::metadata(folder.path().join("m.mm")).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(folder.path().join("m.mm"), permissions).unwrap();
    folder.micromach(&format!("tune m.mm {flags}")).exits(2).prints("").says("read-only");
}

#[cfg(unix)]
mod unix {
    use std::io::Write;
    use std::os::unix::fs::{PermissionsExt, symlink};
    use std::process::Command;

    use super::*;
    use crate::support::command;

    #[test]
    fn a_file_is_replaced_whole_and_keeps_its_symbolic_links_and_permissions() {
        let folder = Folder::with(&[("real/a.mm", "let a = 1"), ("b.mm", "let b = 1000")]);
        let path = |name| folder.path().join(name);
        symlink("real/a.mm", path("a.mm")).unwrap();
        fs::hard_link(path("b.mm"), path("twin.mm")).unwrap();
        fs::set_permissions(path("a.mm"), fs::Permissions::from_mode(0o640)).unwrap();
        let flags = "--vary a=1..9 --vary b=1..9 --goal 'mean(a) = 2' --goal 'mean(b) = 3' --runs 1 --write";
        folder.micromach(&format!("tune a.mm b.mm {flags}")).exits(0);
        let texts = ["real/a.mm", "b.mm", "twin.mm"].map(|name| folder.read(name));
        assert_eq!(texts, ["let a = 2", "let b = 3", "let b = 1000"]);
        assert!(path("a.mm").is_symlink());
        assert_eq!(path("a.mm").metadata().unwrap().permissions().mode() & 0o777, 0o640);
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 4, "no draft is left");
    }

    #[test]
    fn a_file_that_is_read_under_two_names_is_refused() {
        let folder = shop();
        symlink("items.csv", folder.path().join("link.csv")).unwrap();
        folder.write("shop.mm", format!("{SHOP}table same = \"link.csv\""));
        folder.micromach(&format!("tune shop.mm {SWORDS} --write")).exits(2).prints("").says("link.csv");
        assert_eq!(folder.read("items.csv"), ITEMS);
    }

    #[test]
    fn an_edit_during_the_search_is_not_overwritten() {
        let folder = shop();
        assert!(Command::new("mkfifo").arg(folder.path().join("pipe")).status().unwrap().success());
        let flags = "--vary wage=1..9 --goal 'mean(gold) = 700' --runs 1 --player script:pipe --write";
        let child = command(folder.path(), &format!("tune shop.mm {flags}")).spawn().unwrap();
        // The pipe opens once the command, which has read the model, comes to read its player.
        let mut pipe = fs::File::options().write(true).open(folder.path().join("pipe")).unwrap();
        folder.write("shop.mm", "// mine");
        pipe.write_all(b"\n").unwrap();
        drop(pipe);
        let output = child.wait_with_output().unwrap();
        assert!(String::from_utf8_lossy(&output.stderr).contains("has changed during the search"));
        assert_eq!((output.status.code(), folder.read("shop.mm")), (Some(2), "// mine".into()));
    }
}

#[test]
fn simwar_is_tuned_so_that_both_plans_win_equally_often() {
    let goal = "--goal 'mean(redWins - blueWins) = 0 within 0.2'";
    let found = micromach(&format!(
        "tune examples/simwar_duel.mm --steps 600 --runs 60 --vary factoryPrice=1..30 {goal} --json"
    ));
    let price = found.exits(0).json()["values"]["factoryPrice"].as_i64().unwrap();
    assert!((10..=12).contains(&price), "{price}");
}

/// The search itself is too slow for a debug build.
#[test]
fn the_manuals_values_for_live_bring_both_personas_to_their_level_on_time() {
    assert!(include_str!("../../../../docs/tuning.md").contains("a `refill` of 11 and an `xp_rate` of 0.98"));
    let tuned = "examples/live/live.mm --tune refill=11 --tune xp_rate=0.98 --milestone 'ten=level >= 10'";
    // The regular player throws no dice on the way.
    for (persona, runs, steps, days) in [("regular", 1, 7200, 4.0), ("casual", 10, 20160, 10.0)] {
        let flags = format!("--player rules:examples/live/{persona}.rules --runs {runs} --steps {steps}");
        let found = micromach(&format!("balance {tuned} {flags} --final --watch level --format json"))
            .exits(0)
            .json();
        let step = &found["milestones"]["ten"]["step"];
        assert_eq!(step["runs"], runs);
        let [mean, sd] = ["mean", "sd"].map(|field| step[field].as_f64().unwrap() / 1440.0);
        let noise = 2.0 * sd / f64::from(runs).sqrt();
        assert!((mean - days).abs() <= 0.05 * days + noise, "{persona}: {step}");
    }
}

#[test]
fn native_code_gives_the_same_answer() {
    let tune = |flag: &str| shop().micromach(&format!("tune shop.mm {SWORDS} {flag}")).exits(0);
    tune("--native").prints(&tune("").stdout).says("building took longer");
}
