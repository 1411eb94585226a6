//! `verify` on models with too many states to search.

use serde_json::json;

use crate::support::{Folder, micromach_with_input};

const MARKET: &str = include_str!("cases/market.mm");
const FAIR_SHOP: &str = include_str!("cases/fair_shop.mm");

#[test]
fn the_markets_loop_is_told_in_words_and_replays() {
    let folder = Folder::with(&[("m", MARKET)]);
    for flags in ["", "--no-fire"] {
        let outcome = folder.micromach(&format!("verify m --exploit gold --trace t --max-work 9 {flags}"));
        let words = "  1. `wheat.buy` 3 times: buy 3 `wheat.n` for 9 `gold`
  2. `make7_bread` once: make 1 `bread.n` from 3 `wheat.n`
  3. `bread.sell` once: sell 1 `bread.n` for 10 `gold`
  That gains 1 `gold`.";
        outcome.exits(1).shows(words).shows("It still pays after 1000 times.");
        assert_eq!(folder.read("t").contains("fire"), flags.is_empty());
        folder.micromach("replay m --trace t").exits(0).shows("bread.sell gives 10 to gold");
    }
}

#[test]
fn a_fair_market_has_a_price_list() {
    let fair = MARKET.replace("bread(gold, 14, 10)", "bread(gold, 14, 7)");
    let report = micromach_with_input("verify - --exploit gold --json --max-work 9", &fair).exits(0).json();
    let worth = |pool: &str| report["worth"][pool].as_f64().unwrap();
    assert_eq!((worth("gold"), worth("bread.n"), worth("wheat.n")), (1.0, 7.0, 7.0 / 3.0));
    assert_eq!(report["worth"].as_object().unwrap().len(), 41);
    assert_eq!((&report["complete"], &report["undecided"]), (&json!(false), &json!(null)));
}

#[test]
fn a_proof_needs_no_search_but_a_search_can_be_asked_for() {
    let verify = |flags: &str| {
        micromach_with_input(
            &format!("verify - --exploit gold --ignore work --max-states 50 {flags}"),
            FAIR_SHOP,
        )
    };
    let outcome = verify("")
        .exits(0)
        .shows("`honest` is proved, as every play keeps `gold + 5 * herbs <= 10 + earned`");
    assert_eq!(outcome.shows("ok: every assertion holds, and `gold` has no exploit (by proof)").stderr, "");
    let report = verify("--json").exits(0).json();
    assert_eq!(
        (&report["proved"], &report["worth"]),
        (&json!(["honest"]), &json!({"gold": 1, "herbs": 4, "earned": 0}))
    );
    assert_eq!(report["invariants"], json!({"honest": ["gold + 5 * herbs <= 10 + earned"]}));
    let report = verify("--json --no-proofs").exits(3).json();
    assert_eq!((&report["proved"], &report["worth"]), (&json!([]), &json!(null)));
}

#[test]
fn what_is_not_proved_is_searched_for_and_undecided_at_a_limit() {
    let verify = |limit: u32| {
        let model = format!("{FAIR_SHOP} assert modest : earned < {limit} \"\"");
        micromach_with_input("verify - --json --max-states 200", &model)
    };
    assert_eq!(verify(3).exits(1).json()["violations"][0]["assertion"], "modest");
    let report = verify(1000).exits(3).json();
    assert_eq!((&report["proved"], &report["undecided"]["limit"]), (&json!(["honest"]), &json!("states")));
}

#[test]
fn a_proof_comes_with_findings_only_if_every_state_was_seen() {
    let model = format!("{FAIR_SHOP} pool relics  user drain offer  relics --> offer");
    let verify = |flags: &str| micromach_with_input(&format!("verify - --max-states 50 {flags}"), &model);
    assert!(!verify("").exits(0).shows("Findings take a longer search").stdout.contains("starvation"));
    assert_eq!(verify("--json").exits(0).json()["findings"], json!([]));
    verify("--no-proofs").exits(3).shows("which hold only so far").shows("starvation: `offer`");
    let small = "pool relics  user drain offer  relics --> offer  assert none : relics == 0 \"\"";
    micromach_with_input("verify -", small).exits(0).shows("is proved").shows("starvation: `offer`");
}

#[test]
fn the_verdict_begins_with_what_decides_it() {
    let verify = |model: &str, flags: &str| {
        micromach_with_input(&format!("verify - --exploit gold --max-states 50 {flags}"), model)
    };
    let mint = "pool gold  user source mint  mint --> gold";
    verify(mint, "").exits(1).shows("\nfailed: `gold` has an exploit\n");
    verify(mint, "--ignore mint").exits(0).shows("\nok: `gold` has no exploit (by proof)\n");
    verify(FAIR_SHOP, "").exits(1).shows("\nfailed: `gold` has an exploit; every assertion holds\n");
}

#[test]
fn an_undecided_hunt_says_what_stood_in_the_way_of_a_price_list() {
    let model = "pool gold  pool sold  pool days  auto source sun  sun --> days  assert paid : gold >= 0 \"\"
        user action sell { source -max(0, 5000 - sold)-> gold  source --> sold }";
    let verify = |model: &str, flags: &str| {
        micromach_with_input(&format!("verify - --exploit gold --max-states 50 {flags}"), model)
    };
    let outcome =
        verify(model, "").exits(3).shows("undecided: no exploit of `gold` so far; every assertion holds\n");
    outcome
        .says("keeps it up: `sell`")
        .says("can ever be: `sell`")
        .says("--ignore for any one of these: `sell`");
    verify(model, "--ignore sell").exits(0);
    let interest =
        "pool gold at 5  auto source bank  bank -gold / 5-> gold  user drain spend  gold --> spend";
    verify(interest, "").exits(3).says("can change what they move: `bank`");
}

#[test]
fn a_late_delivery_is_told_with_its_payment() {
    let model = "pool gold at 5  pool gems
        user converter buy  gold -5-> buy  buy --> gems  user converter sell  gems --> sell  sell -6-> gold";
    let outcome = micromach_with_input("verify - --exploit gold --no-fire --max-states 50", model).exits(1);
    outcome.shows("`buy` once: buy 1 `gems` for 5 `gold`").shows("`sell` once: sell 1 `gems` for 6 `gold`");
}

#[test]
fn buttons_that_share_a_step_are_told_apart() {
    let model = "pool gold at 5  pool gems
        user action buy { gold -5-> drain  source --> gems }  user action sell { gems --> drain  source -6-> gold }";
    let words = "1. `buy` once: buy 1 `gems` for 5 `gold`\n  2. `sell` once: sell 1 `gems` for 6 `gold`";
    micromach_with_input("verify - --exploit gold --max-states 50", model).exits(1).shows(words);
}
