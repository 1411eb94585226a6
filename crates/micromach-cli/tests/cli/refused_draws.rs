//! Verdicts on models in which an action is refused after a draw, which a game then repeats.

use serde_json::json;

use crate::support::{Folder, Outcome};

const HAGGLE: &str = "pool gold at 3   user action haggle { gold -1..6-> drain }";
/// Whoever is refused in the first step is refused in the second too.
const LATE: &str = "pool gold at 3   pool late max 1   auto action haggle { gold -1..6-> drain }
    auto action note { if gold == 3 { set late = 1 } }";
const NAMED: &str = "`haggle` can be refused after it has drawn";

fn query(model: &str, question: &str, code: i32) {
    Folder::with(&[("a.mm", model)]).micromach(&format!("query a.mm {question}")).exits(code);
}

#[test]
fn a_verdict_that_needs_a_new_draw_is_undecided() {
    let folder = Folder::with(&[("a.mm", HAGGLE)]);
    let ask =
        |flags: &str| folder.micromach(&format!("query a.mm --formula 'AG EF gold < 3' {flags}")).exits(3);
    ask("").shows("undecided").shows(NAMED).shows("`any` or `try`");
    ask("--actions any --fire");
    let json = ask("--json").json();
    assert_eq!(
        [&json["holds"], &json["limit"], &json["action"]],
        [&json!(null), &json!("draws"), &json!("haggle")]
    );
    query(HAGGLE, "--formula 'EF AG gold == 3'", 3);
    query(&HAGGLE.replace("haggle", "haggle(n in 1..2)"), "--formula 'AG EF gold < 3'", 3);
}

#[test]
fn a_verdict_that_needs_no_new_draw_stands() {
    query(HAGGLE, "--formula 'AG gold <= 3'", 0);
    query(HAGGLE, "--formula 'AG gold <= 3' --progress", 0);
    query(HAGGLE, "--ltl 'G gold <= 3'", 0);
    query(HAGGLE, "--formula 'EF gold > 3'", 1);
    query(HAGGLE, "--formula 'EF gold == 0'", 0);
    query(HAGGLE, "--formula 'AG EF gold == 3'", 1);
    query(HAGGLE, "--ltl 'G gold == 3'", 1);
    query(&format!("{HAGGLE}   user action quit {{ set gold = 0 }}"), "--formula 'AG EF gold == 0'", 0);
}

#[test]
fn a_game_may_be_stuck_where_the_graph_is_not() {
    query(HAGGLE, "--formula 'AG (gold == 3 -> !stuck)'", 3);
    query(HAGGLE, "--ltl 'G (gold == 3 -> !stuck)'", 3);
    query(HAGGLE, "--formula 'AF gold < 3' --progress", 3);
    query(HAGGLE, "--ltl 'F gold < 3' --progress", 3);
}

#[test]
fn a_play_that_only_the_graph_has_shows_nothing() {
    query(LATE, "--formula 'EF (late && gold < 3)'", 3);
    query(LATE, "--ltl 'G !(late && gold < 3)'", 3);
    Folder::with(&[("a.mm", LATE)]).micromach("solve a.mm --goal 'late && gold < 3'").exits(3).shows(NAMED);
}

#[test]
fn only_a_draw_that_comes_again_makes_the_graph_inexact() {
    let model = |body: &str| {
        format!(
            "pool gold at 3   user action haggle {{ {body} }}
            action pay {{ gold -1..6-> drain }}   action offer {{ any gold -1..6-> drain }}"
        )
    };
    for exact in [
        "any gold -1..6-> drain",
        "try { gold -1..6-> drain }",
        "require gold == 3   gold -1..3-> drain",
        "do offer   do offer",
    ] {
        query(&model(exact), "--formula 'AG EF gold < 3'", 0);
    }
    for undone in ["try { do pay }", "try { do offer   require gold > 0 }", "do offer   require gold > 0"] {
        query(&model(undone), "--formula 'AG EF gold < 3'", 3);
    }
}

#[test]
fn compare_is_undecided_and_view_warns() {
    let exact = "pool gold at 3   user action haggle { try { gold -1..6-> drain } }";
    let folder =
        Folder::with(&[("a.mm", HAGGLE), ("exact.mm", exact), ("rich.mm", &HAGGLE.replace('3', "4"))]);
    folder.micromach("compare a.mm exact.mm --observe gold --actions any").exits(3).shows(NAMED);
    folder.micromach("compare exact.mm a.mm --observe gold").exits(3).shows(NAMED);
    folder.micromach("compare exact.mm exact.mm --observe gold").exits(0);
    folder.micromach("compare a.mm rich.mm --observe gold").exits(1);
    let view = |file: &str| folder.micromach(&format!("view {file} --observe gold --json")).exits(0);
    assert_eq!(view("a.mm").says(NAMED).json()["refused_after_draw"], json!("haggle"));
    assert_eq!(view("exact.mm").json()["refused_after_draw"], json!(null));
}

#[test]
fn solve_does_not_count_on_a_new_draw() {
    let folder = Folder::with(&[("a.mm", HAGGLE)]);
    let solve = |flags: &str| folder.micromach(&format!("solve a.mm {flags}"));
    solve("--goal 'gold < 3'").exits(0).shows("It needs luck, which it has with --seed");
    solve("--goal 'gold > 3' --sure").exits(1);
    solve("--goal 'gold < 3' --sure").exits(3).shows(NAMED);
    assert_eq!(
        solve("--goal 'gold < 3' --sure --progress --json").exits(3).json()["action"],
        json!("haggle")
    );
}

fn verify(model: &str, flags: &str) -> Outcome {
    Folder::with(&[("a.mm", model)]).micromach(&format!("verify a.mm {flags}"))
}

#[test]
fn verify_shows_no_play_that_needs_a_new_draw() {
    let model = format!("{LATE}   assert stuck : !(late && gold < 3) \"\"");
    verify(&model, "").exits(3).shows("undecided: no violation so far").says(NAMED);
    let json = verify(&model, "--json --all").exits(3).json();
    assert_eq!([&json["violations"], &json["complete"]], [&json!([]), &json!(false)]);
    assert_eq!(
        [&json["undecided"]["limit"], &json["undecided"]["action"]],
        [&json!("draws"), &json!("haggle")]
    );
    let other = format!("{model}   assert rich : gold > 0 \"\"");
    verify(&other, "--all").exits(1).shows("`rich` can fail after 1 step").shows("1 violation").says(NAMED);
}

#[test]
fn verify_shows_a_play_in_which_a_refused_draw_comes_again() {
    verify(&format!("{LATE}   assert early : !late \"\""), "").exits(1).shows("after 1 step");
    // A 6 is refused until there is enough gold for it. So is a 4 or a 5, but those lead elsewhere.
    let saving = "pool gold at 2   auto source job   job --> gold   auto action haggle { gold -1..6-> drain }
        pool late max 1   auto action note { if gold == 5 { set late = 1 } }
        assert solvent : !(late && gold == 0) \"\"";
    verify(saving, "").exits(1).shows("after 4 steps").shows("haggle takes 6 from gold");
}

#[test]
fn an_exploit_that_needs_a_new_draw_is_undecided() {
    let model = format!(
        "{LATE}   pool gems max 9   user action mint {{ require late && gold < 3   source --> gems }}"
    );
    verify(&model, "--exploit gems").exits(3).says(NAMED);
    verify(&model.replace("gold < 3", "gold == 3"), "--exploit gems").exits(1).shows("`gems` has an exploit");
}

#[test]
fn a_score_does_not_count_on_a_new_draw() {
    // Nobody may stall, so in the graph the rival haggles until it has paid.
    let solve = |model: &str| {
        Folder::with(&[("a.mm", model)])
            .micromach("solve a.mm --opponent haggle --depth 2 --score '3 - gold'")
    };
    solve(HAGGLE).exits(3).shows(NAMED);
    solve(&HAGGLE.replace("gold -1", "any gold -1")).exits(0).shows("makes sure of");
}
