//! `verify`, `solve` and `replay` on models with actions.

use serde_json::json;

use crate::support::Folder;

const CHESTS: &str = "Chest { pool ore at 20 }   pool chests of Chest at 2
    user action give(giver in chests, taker in chests, n in 1..20) { giver.ore -n-> taker.ore }
    assert light : greatest(chests.ore) < 40 \"Too heavy\"";

#[test]
fn a_trail_with_arguments_is_a_script_that_run_plays_and_a_trace_that_replays() {
    let folder = Folder::with(&[("a.mm", CHESTS)]);
    let report = folder.micromach("verify a.mm --no-fire --json --trace a.mmt").exits(1).json();
    let script = report["violations"][0]["script"].as_str().unwrap();
    assert_eq!(script, "1 fire give(chests[1], chests[2], 20)\n");
    assert_eq!(report["covers"]["fire_with_arguments"], json!(true));
    folder.write("a.txt", script);
    folder.micromach("run a.mm --script a.txt --steps 1").exits(1).says("Too heavy");
    folder
        .micromach("replay a.mm --trace a.mmt")
        .exits(1)
        .shows("give moves 20 from chests[1].ore to chests[2].ore");
}

#[test]
fn a_trace_with_bad_arguments_says_what_is_wrong() {
    let folder = Folder::with(&[("a.mm", CHESTS)]);
    let cases = [
        ("fire give(chests[1], chests[2], 21) fired", "argument 3 of `give`"),
        ("fire give(chests[1], chests[7], 2) fired", "`chests[7]` is neither a whole number nor an instance"),
        ("fire give fired", "3 arguments"),
        ("fire give(chests[1] fired", "lack their `)`"),
        ("activate give step", "can only be fired"),
        (
            "fire give(chests[1], chests[2], 2) chests[1].ore-3->chests[2].ore fired",
            "moves 2 from `chests[1].ore`",
        ),
    ];
    for (trace, message) in cases {
        folder.write("a.mmt", trace);
        folder.micromach("replay a.mm --trace a.mmt").exits(2).says(message);
    }
}

#[test]
fn every_analysis_names_an_action_with_too_many_arguments() {
    let folder = Folder::with(&[("a.mm", "pool p   user action bid(n in 1..1e12) { set p = n }")]);
    folder.micromach("verify a.mm").exits(3).says("`bid` can be fired with 1000000000000 sets");
    folder.micromach("solve a.mm --goal p==5").exits(3).shows("`bid` can be fired");
    folder.micromach("query a.mm --ltl G(p<5)").exits(3).shows("`bid` can be fired");
    folder.micromach("compare a.mm a.mm --observe p").exits(3).shows("`bid` can be fired");
    folder.micromach("view a.mm --observe p").exits(3).says("`bid` can be fired");
}

#[test]
fn a_refusal_by_luck_spoils_a_sure_win() {
    let model = "pool gold   user action bet(n in 1..4) { require n < 3 || chance(0.5)   source -n-> gold }";
    let folder = Folder::with(&[("a.mm", model)]);
    let lucky = folder.micromach("solve a.mm --goal gold==4 --json").exits(0).json();
    assert_eq!((&lucky["actions"], &lucky["needs_luck"]), (&json!(["fire bet(4)"]), &json!(true)));
    assert!(lucky["seed"].is_u64());
    let sure = folder.micromach("solve a.mm --goal gold==4 --sure --max-states 200 --json").exits(0).json();
    assert_eq!(sure["actions"], json!(["fire bet(2)", "fire bet(2)"]));
}

#[test]
fn a_strategy_shows_choices_and_real_amounts_and_an_opponent_may_be_a_family() {
    let model = "table sides = \"sides.csv\"   choice turn of sides   real pool heap at 2
        for n in 1..2 {
            user action take[n] { require turn == \"you\"   heap -n / 2-> drain   set turn = \"rival\" }
            user action answer[n] { require turn == \"rival\"   heap -n / 2-> drain   set turn = \"you\" }
        }
        end won : heap == 0 && turn == \"rival\" \"\"";
    let folder = Folder::with(&[("a.mm", model), ("sides.csv", "side,rank\nyou,1\nrival,2\n")]);
    let answer = folder.micromach("solve a.mm --goal won --opponent answer --json").exits(0).json();
    assert_eq!(answer["strategy"][0]["action"], json!("take[1]"));
    assert_eq!(answer["strategy"][1]["values"], json!({"turn": "rival", "heap": 1.5}));
}

#[test]
fn a_family_can_be_ignored_in_the_search_for_an_exploit() {
    let model = "for n in 1..2 { pool gold[n] max 5   user action work[n] { source --> gold[n] } }";
    let folder = Folder::with(&[("a.mm", model)]);
    folder.micromach("verify a.mm --exploit gold[1]").exits(1).shows("raises `gold[1]` by 1");
    folder.micromach("verify a.mm --exploit gold[1] --ignore work").exits(0);
}

#[test]
fn scores_of_any_size_are_told_apart() {
    let model = "real pool cookies at 1e400
        user action bake { set cookies = cookies * 10 }   user action boom { set cookies = cookies * 1000 }";
    let folder = Folder::with(&[("a.mm", model)]);
    let solve = |flags: &str| folder.micromach(&format!("solve a.mm --depth 2 {flags}"));
    solve("--score cookies").exits(0).shows("boom  1e406").shows("bake  1e404").shows("1 activate boom");
    let least = solve("--score 1/cookies --json").exits(0).json();
    assert_eq!(least["moves"][2]["action"], json!("boom"));
    assert!(least["score"].as_str().unwrap().contains("e-40"), "{least}");
}
