//! `micromach balance --currency`.

use serde_json::{Value, json};

use crate::support::{Folder, micromach_with_input};

const TOWN: &str = "pool gold at 7  pool swords  pool bank
    auto any source mine  mine -3-> gold  tips: mine -1|10-> gold
    auto all drain tax  gold -2|5-> tax
    user action buy { gold -10-> drain  source --> swords }
    auto action crash every 100 { reset gold }
    pool rich  auto source never  never -0-> gold";

/// The mean of each source and sink of a currency.
fn means(case: &Value, currency: &str) -> Value {
    let side = |side: &str| {
        let causes = case["currencies"][currency][side].as_object().unwrap().iter();
        causes.map(|(cause, it)| (cause, it["mean"].as_f64().unwrap())).collect::<Value>()
    };
    json!([side("sources"), side("sinks")])
}

fn report(model: &str, flags: &str) -> Value {
    micromach_with_input(&format!("balance - --runs 2 --format json {flags}"), model).exits(0).json()
}

#[test]
fn each_player_has_totals_by_flow_and_action() {
    let report = report(TOWN, "--steps 100 --currency gold --player idle --player priority:buy");
    let sources = json!({"mine": 300.0, "tips": 10.0});
    assert_eq!(means(&report["cases"][0], "gold"), json!([sources, {"tax": 40.0, "crash": 270.0}]));
    let buyer = &report["cases"][1];
    let swords = buyer["values"]["swords"].as_array().unwrap().last().unwrap()["mean"].as_f64().unwrap();
    assert!(swords > 20.0 && means(buyer, "gold")[1]["buy"] == 10.0 * swords, "{buyer}");
}

#[test]
fn totals_hold_over_a_year_of_skipped_steps() {
    let model = "real pool dust  pool gold  auto source s  s -0.25-> dust  s -carry 1 / 3-> gold
        auto action sweep every 1e6 { dust -1000-> drain }";
    let report = report(model, "--steps 1_800_000_000 --final --currency gold --currency dust");
    assert_eq!(means(&report, "gold"), json!([{"s": 6e8}, {}]));
    assert_eq!(means(&report, "dust"), json!([{"s": 4.5e8}, {"sweep": 1.8e6}]));
}

#[test]
fn what_no_flow_explains_is_counted_too() {
    let model = "Imp { timer self at 3  pool loot at 5  auto source s  s --> loot }  pool imps of Imp at 2";
    let report = report(model, "--steps 9 --currency imps.loot");
    assert_eq!(means(&report, "imps.loot"), json!([{"imps.s": 6.0}, {"(other)": 16.0}]));
}

#[test]
fn a_family_stands_for_its_members_in_every_format() {
    let model = "let n = 2  auto source s  for i in 1..n { pool bin[i]  s -i-> bin[i] }";
    let folder = Folder::with(&[("m.mm", model)]);
    let flags = "balance m.mm --runs 1 --steps 10 --final --watch now --currency bin --sweep n=2,3";
    folder.micromach(&format!("{flags} --format csv")).exits(0).shows("idle,3,source,bin[3] from s,10,1,30,");
    folder.micromach(&format!("{flags} --html r.html")).exits(0).shows("from s  2           0     0%");
    let page = folder.read("r.html");
    assert!(page.contains("Where bin[3] came from") && page.contains("title=\"s: 100%\""), "{page}");
}

#[test]
fn a_vanishing_share_is_shown_as_nothing() {
    let model = "real pool dust  auto source vast  auto source tiny  vast -1e300-> dust  tiny --> dust";
    let shown = micromach_with_input("balance - --runs 1 --steps 2 --currency dust", model).exits(0).stdout;
    assert_eq!(Vec::from_iter(shown.lines().last().unwrap().split_whitespace()), ["from", "tiny", "2", "0%"]);
}

#[test]
fn a_bad_currency_is_named() {
    let run = |flags: &str| micromach_with_input(&format!("balance - --runs 1 {flags}"), TOWN).exits(2);
    run("--currency glod").says("--currency glod: the model has no `glod`; did you mean `gold`?");
    run("--currency buy").says("`buy` is no currency");
}

#[test]
fn a_total_may_pass_64_bits() {
    let vast = "auto source s  pool p  auto drain d  s -4e18-> p  p -4e18-> d";
    let text = micromach_with_input("balance - --runs 1 --currency p", vast).exits(0).stdout;
    assert!(text.contains("from s        4e20") && text.contains("to d       3.96e20"), "{text}");
}
