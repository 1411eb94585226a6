//! `verify`, `replay` and `run --format trace`.

use serde_json::json;

use crate::support::{Folder, micromach, micromach_with_input, repository};

const MINE: &str = "auto source mine  pool gold  mine --> gold";

#[test]
fn the_birds_give_the_papers_trace_and_their_unreachable_nodes() {
    let report = micromach("verify examples/birds.mm --json").exits(1).json();
    assert_eq!((&report["complete"], &report["states"]), (&json!(false), &json!(6)));
    let violation = &report["violations"][0];
    assert_eq!((&violation["assertion"], &violation["steps"]), (&json!("b2.fed"), &json!(5)));
    let lines = violation["trace"].as_str().unwrap().lines().filter(|line| !line.starts_with("trigger"));
    assert_eq!(
        lines.collect::<Vec<_>>().join(" "),
        "lady-1->pond step pond-1->b1.eat lady-1->pond step pond-1->b1.eat b1.eat-1->b1.digest step \
         b1.eat-1->b1.digest b1.life-1->b1.energy b1.digest-1->road step \
         b1.life-1->b1.energy b1.digest-1->road step violate b2.fed"
    );
    let text = std::fs::read_to_string(repository().join("examples/birds.mm")).unwrap();
    let line = text.lines().position(|line| line.contains("pool eat")).unwrap() + 1;
    assert_eq!(
        report["findings"][0],
        json!({"kind": "starvation", "subject": "b2.eat", "file": "examples/birds.mm", "line": line})
    );
}

#[test]
fn a_model_that_holds_exits_0_and_writes_no_trace() {
    let folder = Folder::with(&[("a.mm", "pool a at 2  auto drain d  a --> d  assert some : a >= 0 \"\"")]);
    let outcome = folder.micromach("verify a.mm --trace a.mmt").exits(0);
    outcome.shows("ok: every assertion holds (all 3 states, 2 steps deep)\n").says("no trace is written");
    assert!(!folder.path().join("a.mmt").exists());
}

/// Steps can break `slow`, and firings can break it sooner. Only firings can break `quick`.
const CLICKS: &str = "user source click  pool a max 9  pool b max 9  click --> a  click --> b
    auto drain fade  b -all-> fade  pool clock max 9  auto source tick  tick --> clock
    assert slow : a < 4 \"\"  assert quick : b < 2 \"\"";

#[test]
fn a_violation_that_needs_no_firing_is_reported_as_without_firings() {
    let report =
        |flags: &str| micromach_with_input(&format!("verify - --json {flags}"), CLICKS).exits(1).json();
    let (plain, first, all) = (report("--no-fire"), report(""), report("--all"));
    for field in ["violations", "findings", "states", "complete"] {
        assert_eq!(first[field], plain[field]);
    }
    assert_eq!(all["violations"][0], plain["violations"][0]);
    let quick = &all["violations"][1];
    assert_eq!((&quick["assertion"], &quick["firings"]), (&json!("quick"), &json!(1)));
    assert_eq!(report("--all --no-fire")["violations"], plain["violations"]);
}

#[test]
fn firings_that_have_no_bound_leave_it_undecided() {
    let model = "user source s  pool a  s --> a  auto drain d  a -all-> d  assert some : a != 1e6 \"\"";
    micromach_with_input("verify - --max-states 99", model).exits(3).says("`a`").says("never fires");
    micromach_with_input("verify - --max-states 99 --no-fire", model).exits(0);
}

#[test]
fn every_verdict_says_which_moves_it_covers() {
    let folder = Folder::with(&[("m", "user source s  pool a max 2  s --> a")]);
    for (command, actions, fires) in [
        ("verify m", "any", true),
        ("query m --formula 'EF a == 2'", "one", false),
        ("query m --ltl 'G a < 9' --max-states 1", "one", false),
        ("compare m m --observe a", "one", false),
        ("view m --observe a", "one", false),
        ("solve m --goal 'a == 3'", "one", false),
    ] {
        for (flags, fires) in [("", fires), ("--no-fire --fire", true), ("--fire --no-fire", false)] {
            let covers = folder.micromach(&format!("{command} {flags} --json")).json()["covers"].take();
            let not = ["set", "add", "spawn"];
            assert_eq!(covers, json!({"actions": actions, "fire": fires, "progress": false, "not": not}));
            let outcome = folder.micromach(&format!("{command} {flags}"));
            let text = outcome.stdout + &outcome.stderr;
            assert!(text.contains(if fires { "and firings" } else { "but no firings" }), "{text}");
            assert!(text.contains("`set`, `add` or `spawn`"), "{text}");
        }
    }
}

#[test]
fn only_all_goes_on_after_the_first_violation() {
    let model = "auto source s  pool a  s -0..2-> a  assert one : a != 1 \"\"  assert four : a < 4 \"\"";
    let names = |flags: &str| {
        let report = micromach_with_input(&format!("verify - --json {flags}"), model).exits(1).json();
        (report["violations"].as_array().unwrap().len(), report["complete"].clone())
    };
    assert_eq!((names(""), names("--all")), ((1, json!(false)), (2, json!(true))));
}

#[test]
fn a_limit_exits_3_and_names_the_pool() {
    for flag in ["--max-states 50", "--max-steps 50", "--max-memory 4K", "--max-work 50"] {
        let outcome = micromach_with_input(&format!("verify - {flag}"), MINE).exits(3);
        outcome.shows("undecided").says("kept growing: `gold`").says(flag.split(' ').next().unwrap());
    }
    let report = micromach_with_input("verify - --json --max-steps 9", MINE).exits(3).json();
    assert_eq!(report["undecided"], json!({"limit": "steps", "growing": [{"pool": "gold", "reached": 9}]}));
}

#[test]
fn a_max_is_advised_only_for_the_pools_that_lack_one() {
    for (pools, advice) in [
        ("pool a  pool b", "; a `max` would bound"),
        ("pool a max 999  pool b", "; a `max` for `b` would bound"),
        ("pool a max 999  pool b max (a + 9)", "; a lower `max` would shorten"),
    ] {
        let model = format!("auto source s  {pools}  s --> a  s --> b  assert x : a * b != 900 \"\"");
        micromach_with_input("verify - --max-steps 9", &model).exits(3).says(advice);
    }
}

#[test]
fn many_user_nodes_bring_advice() {
    let model: String = (0..9).map(|index| format!("user source s{index}\n")).collect();
    micromach_with_input("verify -", &model).exits(0).says("`--actions one` is far cheaper");
    assert_eq!(micromach_with_input("verify - --actions one", &model).exits(0).stderr, "");
}

#[test]
fn the_shops_exploit_is_found_replays_and_can_be_tuned_away() {
    let shop = "examples/rpg_shop.mm";
    let report = micromach(&format!("verify {shop} --exploit gold --json")).exits(1).json();
    let exploit = &report["findings"][0];
    assert_eq!(
        (&exploit["kind"], &exploit["subject"], &exploit["gain"]),
        (&json!("exploit"), &json!("gold"), &json!(2))
    );
    assert_eq!(exploit["stem"], json!(["joinGuild"]));
    micromach_with_input(&format!("replay {shop} --trace -"), exploit["trace"].as_str().unwrap()).exits(1);
    micromach(&format!("verify {shop} --exploit gold --tune potionPrice=8"))
        .exits(0)
        .shows("`gold` has no exploit");
}

#[test]
fn bad_names_and_flags_are_refused() {
    for (flags, words) in [
        ("--exploit glod", "did you mean `gold`"),
        ("--exploit brew", "`brew` is not a pool"),
        ("--exploit discount", "is a `let`"),
        ("--exploit gold --ignore nap", "--ignore: the model has no `nap`"),
        ("--ignore brew", "--exploit"),
        ("--trace examples/rpg_shop.mm", "it is the model"),
        ("--trace - --json", "cannot share"),
    ] {
        micromach(&format!("verify examples/rpg_shop.mm {flags}")).exits(2).says(words);
    }
}

#[test]
fn replay_tells_a_violation_from_a_play_that_is_not_allowed() {
    let trace = micromach("verify examples/birds.mm --trace -").exits(1).stdout;
    let replay = |trace: &str| micromach_with_input("replay examples/birds.mm --trace -", trace);
    replay(&trace).exits(1).shows("`b2.fed` is false");
    replay(&trace.replace("violate b2.fed\n", "").replace('\n', "\r\n")).exits(1);
    replay("lady-1->pond\nstep\n").exits(0).shows("lady gives 1 to pond");
    replay(&trace.replacen("pond-1->b1.eat", "pond-1->b2.eat", 1)).exits(2).says("<stdin>:3: step 2:");
}

#[test]
fn the_trace_of_a_run_replays() {
    for (model, flags) in [
        ("tower_defence", "--steps 150 --seed 3 --player random"),
        ("simwar", "--steps 90 --policy ordered"),
        ("idle", "--do '1 fire dig 40' --do '2 add gold 500' --do '3 fire shovel.buy 2' --do '4 set gold 7'"),
    ] {
        let run = micromach(&format!("run examples/{model}.mm --format trace {flags}")).exits(0);
        micromach_with_input(&format!("replay examples/{model}.mm --trace -"), run.stdout).exits(0);
    }
    let run = micromach("run examples/birds.mm --format trace").exits(1).shows("step\nviolate b2.fed\n");
    micromach_with_input("replay examples/birds.mm --trace -", run.stdout).exits(1);
}

#[test]
fn a_run_that_could_not_replay_has_no_trace() {
    for flags in ["--final", "--watch pond", "--do '2 reload examples/birds.mm'"] {
        micromach(&format!("run examples/birds.mm --format trace {flags}")).exits(2).says("cannot go with");
    }
}
