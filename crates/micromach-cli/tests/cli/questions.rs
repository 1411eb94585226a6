//! `micromach query`, `view` and `compare`.

use serde_json::json;

use crate::support::{Folder, micromach, micromach_with_input};

const MUD: &str = "examples/mud.mm --progress";
const SHOP: &str = "pool gold at 6  user all drain buy  gold -2-> buy";
const ENDLESS: &str = "auto source mine  pool gold  mine --> gold";

fn shops() -> Folder {
    Folder::with(&[
        ("old.mm", SHOP),
        ("same.mm", "let price = 2  user all drain buy  gold -price-> buy  pool gold at (3 * price)"),
        ("dearer.mm", &SHOP.replace("-2->", "-if(gold < 6, 3, 2)->")),
        ("more.mm", &format!("{SHOP}  user all drain tip  gold --> tip")),
        ("endless.mm", ENDLESS),
    ])
}

#[test]
fn the_verdict_of_a_query_is_its_exit_code() {
    micromach(&format!("query {MUD} --formula 'EF won'")).exits(0).shows("holds: EF won").shows("witness, ");
    micromach(&format!("query {MUD} --formula 'AG EF won'")).exits(1).shows("there, `EF won` is false");
    micromach(&format!("query {MUD} --ltl 'F won'")).exits(1).shows("and then, for ever:");
    micromach(&format!("query {MUD} --ltl 'G (life == 2 || F (won || atloc == 1))'")).exits(0);
    micromach("query examples/mud.mm --ltl 'G (life == 2 || F (won || atloc == 1))'").exits(1);
}

#[test]
fn a_witness_runs_as_a_script() {
    let folder = shops();
    let answer = folder.micromach("query old.mm --formula 'EF gold == 0' --json").exits(0).json();
    assert_eq!(
        (&answer["holds"], &answer["states"], &answer["play"]["steps"]),
        (&json!(true), &json!(4), &json!(3))
    );
    folder.write("script", answer["play"]["script"].as_str().unwrap());
    folder.micromach("run old.mm --script script --steps 3 --final --format csv").prints("step,gold\n3,0\n");
}

#[test]
fn a_counter_example_in_ltl_is_a_stem_and_a_loop() {
    let folder = shops();
    let answer = folder.micromach("query old.mm --ltl 'G gold > 2' --json --trace t.mmt").exits(1).json();
    assert_eq!((&answer["play"]["stem_steps"], &answer["play"]["loop_steps"]), (&json!(2), &json!(1)));
    assert!(folder.read("t.mmt").ends_with("gold-2->buy\nstep\n// What follows repeats for ever.\nstep\n"));
}

#[test]
fn plays_replay_even_if_they_need_luck_instances_or_firings() {
    let model = "Hut { user source dig  pool ore max 4  dig -1..2-> ore }  pool huts of Hut max 2  user source build  build --> huts";
    let folder = Folder::with(&[("huts.mm", model), ("few.mm", &model.replace("max 4", "max 3"))]);
    let questions = [
        "query huts.mm --formula 'AG sum(huts.ore) < 7'",
        "query huts.mm --formula 'AG sum(huts.ore) < 7' --actions any --fire",
        "query huts.mm --ltl 'F sum(huts.ore) == 5' --progress",
        "compare huts.mm few.mm --observe 'sum(huts.ore)'",
    ];
    for question in questions {
        folder.micromach(&format!("{question} --trace t.mmt")).exits(1);
        assert!(folder.read("t.mmt").contains("huts[1].dig-2->huts[1].ore"), "{question}");
        folder.micromach("replay huts.mm --trace t.mmt").exits(0);
    }
}

#[test]
fn a_limit_leaves_all_three_undecided() {
    let questions = [
        "query endless.mm --formula 'AG gold >= 0'",
        "view endless.mm --observe gold",
        "compare old.mm endless.mm --observe gold",
    ];
    for question in questions {
        let outcome = shops()
            .micromach(&format!("{question} --max-states 50 --json"))
            .exits(3)
            .says("kept growing: `gold`");
        assert_eq!((&outcome.json()["holds"], &outcome.json()["growing"]), (&json!(null), &json!(["gold"])));
    }
}

#[test]
fn bad_questions_are_refused_with_the_cause() {
    let cases = [
        ("query old.mm --formula 'AG glod > 1'", "<formula>:1:4"),
        ("query old.mm", "--formula"),
        ("query old.mm --formula true --ltl true", "cannot be used with"),
        ("query old.mm --ltl true --why", "--why needs --formula"),
        ("query - --formula true --why", "a model cannot be `-`"),
        ("query old.mm --formula true --trace none/t.mmt", "there is no folder"),
        ("view old.mm --observe glod", "did you mean `gold`?"),
        ("compare same.mm old.mm --observe price", "cannot observe that in `old.mm`"),
        ("compare old.mm same.mm --observe gold --relation weak", "weak-bisimulation"),
    ];
    for (arguments, cause) in cases {
        shops().micromach(arguments).exits(2).says(cause).prints("");
    }
}

#[test]
fn a_view_is_drawn_or_listed() {
    let folder = shops();
    let view =
        folder.micromach("view old.mm --observe 'gold > 2' 'gold == 0' -o view.svg --json").exits(0).json();
    assert_eq!(
        view["stages"][2],
        json!({"values": ["(gold > 2) = 0", "(gold == 0) = 1"], "ends": [], "can_stay": true})
    );
    assert_eq!(view["changes"][1], json!({"from": 1, "to": 2, "actions": ["buy"]}));
    assert_eq!(folder.read("view.svg").matches(">(gold == 0) = ").count(), 3);
    micromach_with_input("view - --observe t", "pool t at 9000  auto drain d  t --> d")
        .exits(3)
        .says("something coarser");
}

#[test]
fn a_comparison_tells_a_refactoring_from_a_change() {
    let folder = shops();
    folder.micromach("compare old.mm same.mm --observe gold --relation bisimulation").exits(0);
    folder.micromach("compare old.mm more.mm --observe gold --relation simulation").exits(0);
    folder.micromach("compare more.mm old.mm --observe gold --relation simulation").exits(1).shows("tip");
    let outcome = folder.micromach("compare old.mm dearer.mm --observe gold --json").exits(1);
    assert_eq!(outcome.json()["difference"]["seen"], json!(["buy, giving gold = 4", "buy, giving gold = 2"]));
}

#[test]
fn the_user_can_lose_take_back_and_lose_again() {
    let outcome = micromach_with_input(
        &format!("query {MUD} --formula 'AG life > 0' --why"),
        "b\nwhat\n9\n1\nb\n2\n1\n",
    );
    let outcome =
        outcome.exits(0).shows("nothing to take back").shows("not one of the choices").shows("Taken back.");
    assert_eq!(outcome.stdout.matches("Here `life > 0` is true. I win.").count(), 2);
}

#[test]
fn every_relation_has_its_game() {
    let relations = "bisimulation weak-bisimulation simulation weak-simulation trace trace-preorder testing testing-preorder";
    for relation in relations.split(' ') {
        shops()
            .micromach(&format!("compare old.mm dearer.mm --observe gold --relation {relation} --why"))
            .exits(1)
            .shows("I win.");
    }
}
