//! `micromach balance`.

use serde_json::Value;

use crate::support::{Folder, micromach, micromach_with_input};

const DICE: &str = "start source s  pool sum  s -roll(2, 6)-> sum  end seven : sum == 7 \"\"";
const SHOP: &str = "let price = 5  auto source mine  pool gold  mine -0..6-> gold
    user instant converter buy  pool swords  gold -price-> buy  buy --> swords
    end armed : swords >= 4 \"\"";

fn json(model: &str, flags: &str) -> Value {
    micromach_with_input(&format!("balance - --format json {flags}"), model).json()
}

#[track_caller]
fn assert_near(value: &Value, truth: f64, tolerance: f64) {
    assert!((value.as_f64().unwrap() - truth).abs() <= tolerance, "{value} is not {truth}");
}

/// Within four standard errors.
#[track_caller]
fn assert_chance(outcome: &Value, chance: f64, runs: f64) {
    assert_near(&outcome["share"], chance, 4.0 * (chance * (1.0 - chance) / runs).sqrt());
}

#[test]
fn two_dice_give_the_textbook_odds() {
    let report = json(DICE, "--runs 20000 --steps 1 --final");
    assert_chance(&report["ends"]["seven"], 1.0 / 6.0, 20_000.0);
    let sum = &report["values"]["sum"][0];
    assert_near(&sum["mean"], 7.0, 0.07);
    assert_near(&sum["sd"], (35.0f64 / 6.0).sqrt(), 0.05);
    let ranks = ["min", "p5", "p25", "p50", "p75", "p95", "max"].map(|name| sum[name].as_i64().unwrap());
    assert_eq!(ranks, [2, 3, 5, 7, 9, 11, 12]);
}

#[test]
fn gamblers_ruin_gives_the_textbook_odds() {
    let flags = "--runs 2000 --steps 1000 --final --sweep luck=50,60 --format json";
    let report = micromach(&format!("balance examples/gamblers_ruin.mm {flags}")).exits(0).json();
    let [fair, lucky] = [0, 1].map(|case| &report["cases"][case]["ends"]);
    let odds = 40.0f64 / 60.0;
    assert_chance(&fair["rich"], 0.3, 2000.0);
    assert_chance(&lucky["rich"], (1.0 - odds.powi(3)) / (1.0 - odds.powi(10)), 2000.0);
    // A toss is settled in the step after it.
    assert_near(&fair["rich"]["step"]["mean"], 1.0 + (100.0 - 9.0) / 3.0, 3.5);
    assert_eq!(fair["ruined"]["step"]["min"], 4);
}

#[test]
fn turtling_beats_rushing() {
    let command = "balance examples/simwar_duel.mm --runs 100 --steps 600 --final --format json";
    let ends = &micromach(command).exits(0).json()["ends"];
    assert!(ends["redWins"]["interval"][0].as_f64() > ends["blueWins"]["interval"][1].as_f64(), "{ends}");
}

#[test]
fn the_threads_do_not_matter() {
    let model = format!("{SHOP}  auto source s  pool wide  s -1..1000000-> wide  assert a : gold < 12 \"\"");
    let flags = "--runs 1500 --steps 8 --player random --watch wide --watch 'sqrt(wide) - 900' --threads";
    let alone = json(&model, &format!("{flags} 1"));
    assert_eq!(alone["values"]["wide"][3]["exact"], false);
    for threads in [2, 7] {
        assert_eq!(json(&model, &format!("{flags} {threads}")), alone);
    }
}

#[test]
fn ranges_of_seeds_add_up() {
    let sevens = |flags| json(DICE, flags)["ends"]["seven"]["runs"].as_u64().unwrap();
    assert_eq!(
        sevens("--runs 300 --steps 1"),
        sevens("--runs 100 --steps 1") + sevens("--runs 200 --seed 100 --steps 1")
    );
}

#[test]
fn every_player_is_replayed_by_run() {
    let script = "2 fire buy 2\n3 add gold -4\n5 activate buy\n7 set gold 30\n8 fire buy 9";
    let folder = Folder::with(&[("m", SHOP), ("s", script)]);
    for player in ["idle", "random", "priority:buy", "priority:buy --press activate", "script:s"] {
        for seed in 0..3 {
            let flags = format!("m --steps 9 --seed {seed} --player {player} --format json");
            let values = &folder.micromach(&format!("balance {flags} --runs 1")).exits(0).json()["values"];
            let last = folder.micromach(&format!("run {flags} --final")).exits(0).json();
            for (name, value) in last["values"].as_object().unwrap() {
                assert_eq!(&values[name][9]["min"], value, "{flags}");
            }
        }
    }
}

#[test]
fn an_outcomes_seed_replays_it() {
    let folder = Folder::with(&[("my shop", &format!("{SHOP}  assert thrifty : gold < 9 \"\""))]);
    let flags = "--runs 200 --steps 30 --player random --press activate --sweep price=4..4 --format json";
    let report = folder.micromach(&format!("balance 'my shop' {flags}")).exits(1).says("`thrifty`").json();
    for (outcome, words) in [
        (&report["ends"]["armed"], "the game ends"),
        (&report["assertions"]["thrifty"], "assertion `thrifty`"),
    ] {
        let replay = outcome["replay"].as_str().unwrap().strip_prefix("micromach ").unwrap();
        folder.micromach(replay).says(&format!("step {}: {words}", outcome["step"]["min"]));
    }
}

#[test]
fn a_crowd_of_events_hides_no_violation() {
    let model = "pool crowd of Person at 3000  Person { assert calm : false \"\" }
        auto source s  pool t  s --> t  assert early : t < 2 \"\"  assert early : t < 3 \"\"  assert fine : true \"\"";
    let assertions = &json(model, "--runs 2 --steps 3")["assertions"];
    assert_eq!((&assertions["early"]["runs"], &assertions["early"]["step"]["max"]), (&2.into(), &2.into()));
    assert_eq!((&assertions["crowd.calm"]["runs"], &assertions["fine"]["runs"]), (&2.into(), &0.into()));
}

#[test]
fn values_are_read_over_time_and_stay_after_an_end() {
    let model = "auto source s  pool t  s --> t  end done : t == 6 \"\"";
    let report = json(model, "--runs 2 --steps 10 --every 4");
    let points = report["values"]["t"].as_array().unwrap().iter();
    let points: Vec<_> = points.map(|it| [&it["step"], &it["p50"]].map(|it| it.as_u64().unwrap())).collect();
    assert_eq!(points, [[0, 0], [4, 4], [8, 6], [10, 6]]);
    assert_eq!(json(model, "--runs 1 --steps 1e9")["values"]["t"].as_array().unwrap().len(), 101);
}

#[test]
fn the_table_and_csv_put_cases_side_by_side() {
    let model = "pool rate at 1  auto source s  pool p  s -rate-> p  end full : p >= 4 \"\"";
    let flags = "balance - --runs 10 --steps 2 --final --watch p --sweep rate=1..2";
    micromach_with_input(flags, model).exits(0).prints(
        "10 runs each of up to 2 steps, seeds 0 to 9, policy fair, player idle

outcome   rate  runs  share  95% interval  soonest  median  latest  seed
end full  1        0     0%    0% - 27.8%        -       -       -     -
          2       10   100%  72.2% - 100%        2       2       2     0
no end    1       10   100%  72.2% - 100%        2       2       2     0
          2        0     0%    0% - 27.8%        -       -       -     -

at step 2  rate  mean  sd  min  5%  25%  50%  75%  95%  max
p          1        2   0    2   2    2    2    2    2    2
           2        4   0    4   4    4    4    4    4    4
",
    );
    micromach_with_input(&format!("{flags} --format csv"), model)
        .shows("player,sweep:rate,kind,name,step,runs,mean,sd,min,p5,p25,p50,p75,p95,max,share,")
        .shows("\nidle,1,end,full,,0,,,,,,,,,,0,0,0.277")
        .shows("\nidle,2,value,p,2,10,4,0,4,4,4,4,4,4,4,,,,\n");
}

#[test]
fn the_page_has_charts_and_needs_nothing_else() {
    let folder = Folder::with(&[("m", SHOP)]);
    let watches = "--watch 'gold<swords&&1' --watch 1e300*gold --watch 9e18+gold --watch 0 --watch gold/1e30";
    let flags = "--runs 20 --steps 20 --player idle --player random --sweep price=1..9 --html r.html";
    folder.micromach(&format!("balance m {flags} {watches}")).exits(0);
    let text = folder.read("r.html");
    let page = roxmltree::Document::parse(text.strip_prefix("<!DOCTYPE html>").unwrap()).unwrap();
    let count = |name| page.descendants().filter(|it| it.tag_name().name() == name).count();
    assert_eq!([count("svg"), count("table"), count("script")], [2 + 1 + 5 + 5, 2, 0]);
    assert!(page.descendants().any(|it| it.text() == Some("gold<swords&&1")));
    assert!(!["src=", "href=", "url(", "NaN"].iter().any(|word| text.contains(word)));
}

#[test]
fn faults_are_told_with_a_run() {
    let model = "pool zero  auto source s  pool p  s -1 / zero-> p";
    micromach_with_input("balance - --runs 3", model).exits(0).says("in 3 runs, a division by zero");
}

#[test]
fn bad_requests_are_refused() {
    let folder = Folder::with(&[("m", SHOP), ("s", "1 reload m")]);
    for (flags, message) in [
        ("--runs 0", "at least 1"),
        ("--seed 18446744073709551615 --runs 2", "seed"),
        ("--sweep prise=1..3", "did you mean `price`?"),
        ("--sweep gold=1,1.5", "whole number"),
        ("--sweep price=1..2 --tune price=3", "again"),
        ("--sweep price=1..200 --sweep gold=1..200", "40000 combinations"),
        ("--steps 1e9 --every 1", "too many readings"),
        ("--player priority:mine", "not a `user` node"),
        ("--player script:s", "cannot change the model"),
        ("--html m", "it is the model"),
    ] {
        folder.micromach(&format!("balance m {flags}")).exits(2).says(message).prints("");
    }
}

#[test]
fn cases_with_different_members_are_matched_by_name() {
    let model = r#"let n = 1  for i in 1..n { pool p[i] at i  end full[i] : p[i] == 2 && now == 1 "full" }
        pool last at 77"#;
    let folder = Folder::with(&[("family.mm", model)]);
    for (sweep, first, second) in [("1,2", 1, 2), ("2,1", 2, 1)] {
        let balance = |flags: &str| {
            folder
                .micromach(&format!("balance family.mm --runs 3 --steps 2 --sweep n={sweep} {flags}"))
                .exits(0)
        };
        let table = balance("--final").stdout.split_whitespace().collect::<Vec<_>>().join(" ");
        let last = |n| format!("{n} 77 0{}", " 77".repeat(7));
        let values = format!("p[2] 2 2 0{} last {} {}", " 2".repeat(7), last(first), last(second));
        assert!(table.ends_with(&values) && table.contains("end full[2] 2 3 100%"), "{table}");
        let ends = &balance("--format json").json()["ends"];
        assert_eq!(ends.to_string(), r#"{"full[1]":{"runs":0},"full[2]":{"runs":3}}"#);
        let page = balance("--html -").stdout;
        for title in ["end full[2]", "p[2]", "last"] {
            assert_eq!(page.matches(&format!("<figcaption>{title}<")).count(), 2, "{title}");
        }
    }
}
