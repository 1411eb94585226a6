//! `--player rules:FILE` and `--milestone`.

use crate::support::{Folder, micromach};

const MINE: &str = r#"let day = 1000
    auto source dig  pool gold  pool mines at 1  dig -carry mines / 10-> gold
    user action buy { gold -20 * mines-> drain  source -1..2-> mines }
    end rich : mines >= 40 "rich""#;

fn mine() -> Folder {
    Folder::with(&[
        ("mine.mm", MINE),
        ("daily.rules", "when mod(now, day) == 0 && chance(0.8) : fire buy max"),
        ("keen.rules", "fire buy"),
    ])
}

#[test]
fn stepping_advancing_a_save_and_a_trace_all_give_one_run() {
    let folder = mine();
    let run = |flags: &str| {
        folder.micromach(&format!("run mine.mm --player rules:daily.rules {flags}")).exits(0).stdout
    };
    let hash = run("--seed 3 --steps 4500 --hash");
    assert_eq!(run("--seed 3 --steps 4500 --hash --advance"), hash);
    assert_ne!(run("--seed 3 --steps 4500 --hash --tune day=999"), hash);
    run("--seed 3 --steps 2000 --final --advance --save half.sav");
    assert_eq!(run("--load half.sav --steps 2500 --hash --advance"), hash);

    let trace = run("--seed 3 --steps 2001 --format trace");
    assert!(trace.contains("fire buy"), "{trace}");
    folder.write("t.mmt", trace);
    folder.micromach("replay mine.mm --trace t.mmt").exits(0);
}

#[test]
fn run_replays_a_run_of_balance() {
    let folder = mine();
    let report = folder
        .micromach("balance mine.mm --runs 30 --steps 1e6 --player rules:daily.rules --format json")
        .json();
    let rich = &report["ends"]["rich"];
    assert!(rich["runs"] == 30 && rich["step"]["min"] != rich["step"]["max"], "{rich}");
    let replay = rich["replay"].as_str().unwrap().strip_prefix("micromach ").unwrap();
    folder
        .micromach(&format!("{replay} --final"))
        .says(&format!("step {}: the game ends at `rich`", rich["step"]["min"]));
}

#[test]
fn a_persona_goes_on_through_an_amendment() {
    let folder = mine();
    folder.write("more.mm", "pool gems  user source pray  pray --> gems  let day = 10");
    folder.write("p.rules", "when mod(now, day) == 0 : fire pray\nwhen now == 250 : fire buy");
    for advance in ["", "--advance"] {
        let flags =
            "--steps 400 --final --format csv --watch gems --watch 'mines > 1' --do '301 amend more.mm'";
        folder
            .micromach(&format!("run mine.mm --player rules:p.rules {flags} {advance}"))
            .shows("\n400,10,1\n");
    }
}

#[test]
fn a_violation_stops_a_persona_at_its_firing_or_step() {
    let folder = mine();
    folder.write(
        "rule.mm",
        "pool ticks  user source tick  tick --> ticks  assert few : ticks != 77 && gold < 900 \"no\"",
    );
    folder.write("p.rules", "when now == 500 : fire tick max");
    let run = |player| {
        folder.micromach(&format!(
            "run mine.mm rule.mm --steps 1e9 --final --advance --format csv --player {player}"
        ))
    };
    run("rules:p.rules").exits(1).shows("\n500,50,1,77\n");
    run("idle").exits(1).shows("\n9000,900,1,0\n");
}

#[test]
fn a_bad_persona_is_refused_before_any_run() {
    let folder = mine();
    folder.write("bad.rules", "fire buy\nwhen glod > 3 : fire buy");
    for command in ["run mine.mm", "balance mine.mm --runs 1e12 --player idle", "play mine.mm"] {
        let outcome = folder.micromach(&format!("{command} --player rules:bad.rules")).exits(2).prints("");
        outcome.says("--> bad.rules:2:6").says("2 | when glod > 3 : fire buy").says("did you mean `gold`?");
    }
    folder.micromach("run mine.mm --player rules:none.rules").exits(2).says("cannot read `none.rules`");
    folder.micromach("balance mine.mm --milestone 'rich=glod > 1'").exits(2).says("did you mean `gold`?");
}

#[test]
fn milestones_are_timed_side_by_side_even_if_they_hold_for_a_moment() {
    let folder = mine();
    let players = "--player idle --player rules:keen.rules --player rules:daily.rules";
    let milestones = "--milestone 'exactly=gold == 20' --milestone 'mines > 1' --milestone never=gold<0";
    let balance = |format| {
        folder.micromach(&format!(
            "balance mine.mm --runs 5 --steps 1e7 --final {players} {milestones} {format}"
        ))
    };
    let report = balance("--format json").json();
    let soonest =
        |name: &str| [0, 1, 2].map(|case| report["cases"][case]["milestones"][name]["step"]["min"].as_u64());
    // The keen player spends the 20 before the next step.
    assert_eq!(soonest("exactly"), [Some(200); 3]);
    assert_eq!(soonest("mines > 1"), [None, Some(200), Some(1000)]);
    assert_eq!([&report["milestones"]["exactly"]["runs"], &report["milestones"]["never"]["runs"]], [15, 0]);
    assert_eq!(report["cases"][0]["values"]["gold"][0]["mean"], 1e6);

    balance("--format csv")
        .shows("\nrules:keen.rules,milestone,mines > 1,,5,200,0,200,200,200,200,200,200,200,1,");
    balance("--html r.html").shows("milestone exactly");
    let text = folder.read("r.html");
    let page = roxmltree::Document::parse(text.strip_prefix("<!DOCTYPE html>").unwrap()).unwrap();
    let times = page.descendants().find(|it| it.attribute("class") == Some("bars times")).unwrap();
    let words: Vec<_> =
        times.children().filter(|it| it.has_tag_name("span")).filter_map(|it| it.text()).collect();
    assert_eq!(
        words[6..10],
        [
            "milestone mines > 1, idle",
            "never",
            "milestone mines > 1, rules:keen.rules",
            "step 200, in 100% of runs"
        ]
    );
    assert_eq!(words[14], "end rich, rules:keen.rules");
}

#[test]
fn a_milestone_is_seen_between_the_firings_of_one_rule() {
    let folder = Folder::with(&[
        ("m.mm", "pool gold at 900  user drain pay  gold --> pay"),
        ("p.rules", "when now == 7 : fire pay max"),
    ]);
    let report = folder
        .micromach("balance m.mm --runs 1 --player rules:p.rules --milestone gold==123 --format json")
        .json();
    assert_eq!(report["milestones"]["gold==123"]["step"]["max"], 7);
}

#[test]
fn the_clickers_visitor_ascends_only_when_that_doubles_the_income() {
    let stars = |days: u64| {
        let player = "--tune autoplay=0 --player rules:examples/clicker/twice_a_day.rules";
        let flags = format!(
            "--steps {} --final --advance --format json --watch stars --watch ascensions",
            days * 1_728_000 + 1
        );
        let values =
            &micromach(&format!("run examples/clicker/clicker.mm {player} {flags}")).json()["values"];
        (values["ascensions"].as_u64().unwrap() as i32, values["stars"].as_f64().unwrap())
    };
    assert_eq!(stars(1), (0, 0.0));
    let (ascensions, stars) = stars(5);
    assert!(ascensions >= 2 && 1.0 + stars / 50.0 >= 2f64.powi(ascensions), "{ascensions}, {stars}");
}

const PURSE: &str = "pool gold at 20000000001  pool ore  user converter buy  gold -2-> buy  buy --> ore
    pool clicks  user source click  click --> clicks";

#[test]
fn max_empties_a_large_purse_in_one_turn_even_with_a_milestone_to_watch() {
    let folder = Folder::with(&[("purse.mm", PURSE), ("p.rules", "fire buy max")]);
    let flags = "purse.mm --steps 1 --final --player rules:p.rules";
    folder.micromach(&format!("run {flags} --format csv")).exits(0).shows("\n1,1,10000000000,0\n");
    let milestones = "--milestone 'few=ore == 900' --milestone 'all=gold < 2' --milestone 'more=gold < 1'";
    let report = folder.micromach(&format!("balance {flags} --runs 1 --format json {milestones}")).json();
    assert_eq!(["few", "all", "more"].map(|name| &report["milestones"][name]["runs"]), [1, 1, 0]);
}

#[test]
fn a_rule_that_is_never_refused_is_an_error_with_its_place() {
    let folder = Folder::with(&[("purse.mm", PURSE), ("p.rules", "\nwhen now == 2 : fire click max")]);
    for command in ["run", "balance --runs 1"] {
        let outcome = folder.micromach(&format!("{command} purse.mm --player rules:p.rules")).exits(2);
        assert!(
            outcome.stderr.contains("p.rules:2:1: before step 3, a rule keeps firing"),
            "{}",
            outcome.stderr
        );
    }
}

#[test]
fn an_output_does_not_replace_the_player() {
    for command in ["run mine.mm --save", "balance mine.mm --runs 1 --html"] {
        let outcome = mine().micromach(&format!("{command} ./keen.rules --player rules:keen.rules")).exits(2);
        assert!(outcome.stderr.contains("it is the player"), "{}", outcome.stderr);
    }
}

#[test]
fn with_no_player_advance_skips_a_fault_that_comes_in_every_step() {
    let folder = Folder::with(&[("zero.mm", "pool none  auto source s  pool p  s -1 / none-> p")]);
    folder
        .micromach("run zero.mm --steps 1e12 --final --advance --format csv")
        .shows("\n1000000000000,0,0\n");
}
