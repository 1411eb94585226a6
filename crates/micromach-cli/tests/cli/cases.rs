//! Faults that players of real games have met. Each model starts with its command and the right result.

use std::fs;

use serde_json::{Value, json};

use crate::support::{Folder, Outcome, repository};

/// A folder with copies of the cases.
fn folder() -> Folder {
    let folder = Folder::with(&[]);
    let sources = ["crates/micromach-cli/tests/cli/cases", "crates/micromach/tests/saves/patches"];
    for entry in sources.into_iter().flat_map(|source| repository().join(source).read_dir().unwrap()) {
        let entry = entry.unwrap();
        folder.write(entry.file_name().to_str().unwrap(), fs::read(entry.path()).unwrap());
    }
    folder
}

/// Runs the command at the head of a case, with some more flags.
fn run(folder: &Folder, case: &str, flags: &str) -> Outcome {
    let text = folder.read(&format!("{case}.mm")).replace("\\\n//", "");
    folder.micromach(&format!("{} {flags}", text.lines().next().unwrap().trim_start_matches('/')))
}

fn last_row(outcome: &Outcome) -> &str {
    outcome.stdout.lines().last().unwrap()
}

fn values(outcome: Outcome) -> Value {
    outcome.exits(0).json()["values"].take()
}

#[test]
fn a_root_or_logarithm_that_is_whole_is_not_cut() {
    assert_eq!(last_row(&run(&folder(), "cube_root", "--format csv").exits(0)), "0,100,6,29,3");
}

#[test]
fn no_price_is_cut_to_nothing() {
    let outcome =
        run(&folder(), "free_goods", "--format json").says("`discounted` is refused: `coins` lacks 1");
    let reason = |node: &str| outcome.stderr.split(&format!("`{node}` is refused")).nth(1)?.lines().next();
    assert!(reason("undefined").unwrap().contains("undefined"), "{}", outcome.stderr);
    assert!(reason("bulk").unwrap().contains("`coins` lacks"), "{}", outcome.stderr);
    assert_eq!(values(outcome)["goods"], 0);
}

#[test]
fn a_slow_gift_comes_on_the_day() {
    let folder = folder();
    let gifts = values(run(&folder, "slow_carry", "--format json"));
    assert_eq!((&gifts["weekly"], &gifts["yearly"]), (&json!(100), &json!(1)));
    assert_eq!(
        values(folder.micromach("run slow_carry.mm --steps 9900 --final --format json"))["sand"],
        6000
    );
}

#[test]
fn quick_clicks_claim_a_reward_again() {
    let folder = folder();
    run(&folder, "claimed_twice", "--trace t").exits(1).shows("`once` can fail after");
    assert!(folder.read("t").contains("fire daily"));
    folder.micromach("replay claimed_twice.mm --trace t").exits(1).shows("gold is 30");
    run(&folder, "claimed_twice", "--no-fire").exits(0).shows("but no firings");
}

#[test]
fn a_player_meets_a_pity_timer_as_a_game_does() {
    let folder = folder();
    let rares = |outcome: Outcome| values(outcome)["rares"].as_i64().unwrap();
    let played = rares(run(&folder, "pity", "--format json"));
    assert!((15_800..16_300).contains(&played), "{played}");

    let mean = |flags: &str| {
        let command = "balance pity.mm --runs 10 --steps 5000 --player priority:wish --final --format json";
        values(folder.micromach(&format!("{command} {flags}")))["rares"][0]["mean"].as_f64().unwrap()
    };
    let (fired, activated) = (mean(""), mean("--press activate"));
    assert!((76.0..85.0).contains(&fired) && activated > 1.1 * fired, "{fired} and {activated}");
}

#[test]
fn an_exploit_is_found_while_something_else_decays() {
    for flags in ["", "--no-fire"] {
        run(&folder(), "exploit_missed", flags)
            .exits(1)
            .shows("raises `gold` by 4")
            .shows("until `gold` is full");
    }
}

#[test]
fn a_bounty_is_no_exploit() {
    for flags in ["", "--no-fire"] {
        run(&folder(), "exploit_imagined", flags).exits(0).shows("`gold` has no exploit");
    }
}

#[test]
fn a_patch_costs_the_player_nothing() {
    let folder = folder();
    run(&folder, "patch_1", "").exits(0);
    let patched = run(&folder, "patch_2", "--format csv").exits(0).says("parked `relics`");
    assert_eq!(last_row(&patched), "100,300,0,0,7,1,1,300,200");

    folder.write("relics.mm", "pool coins  pool relics  user drain offer  relics --> offer");
    let relics = |flags: &str| {
        values(folder.micromach(&format!("run {flags} --steps 1 --final --format json")))["relics"].take()
    };
    assert_eq!(relics("relics.mm --load 2.sav"), 2);
    assert_eq!(relics("patch_2.mm --load 2.sav --do '101 reload relics.mm'"), 2);
    assert_eq!(relics("patch_2.mm --load 2.sav --do '101 forget' --do '101 reload relics.mm'"), 0);
}
