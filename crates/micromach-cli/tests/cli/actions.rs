//! Actions, families, choices and real amounts in `run` and `balance`.

use serde_json::json;

use crate::support::{Folder, Outcome};

const MODEL: &str = r#"
    table moods = "moods.csv"
    choice mood of moods
    user action cheer { set mood = "glad" }
    real pool dust at 0.5
    for n in 1..3 { pool cell[n] at n  user action bump[n] { require cell[n] < 3  source --> cell[n] } }
    Chest { inout pool ore at 10 }
    pool chests of Chest at 3
    user action give(giver in chests, taker in chests, n in 1..999) {
        require giver != taker "Not to itself"
        giver.ore -n-> taker.ore
    }
    user action burn(chest in chests) { remove chest }"#;

fn folder(model: &str) -> Folder {
    Folder::with(&[("m.mm", model), ("moods.csv", "Mood,Luck\nGlum,1\nGlad,2")])
}

fn run(flags: &str) -> Outcome {
    folder(MODEL).micromach(&format!("run m.mm --steps 1 --final --format csv {flags}"))
}

const ORES: &str = "--watch chests[1].ore --watch chests[2].ore";

#[test]
fn an_action_is_fired_with_its_arguments() {
    run(&format!("{ORES} --do '1 fire give(chests[1], chests[2], 4)'")).exits(0).shows("\n1,6,14\n");
    run(&format!("{ORES} --do '1 fire give (chests[1],chests[2],4) 3'"))
        .exits(0)
        .shows("\n1,2,18\n")
        .says("after 2 of 3 firings");
    run("--do '1 fire give(chests[1], chests[1], 4)'").exits(0).says("is refused: Not to itself");
    run("--watch chests --do '1 fire burn(chests[2]) 2'").exits(0).shows("\n1,2\n").says("has ended");
}

#[test]
fn a_call_that_cannot_be_right_is_refused_before_the_run() {
    for (action, message) in [
        ("fire give", "`give(giver, taker, n)`"),
        ("activate burn", "`burn` is fired with arguments"),
        ("fire cheer(1)", "`cheer` takes no arguments"),
        ("fire give(chests[1], chests[2], 0)", "`n` of `give` must be a whole number from 1 to 999"),
        ("fire burn(2)", "must be an instance such as `chests[1]`"),
        ("fire burn(cell[2])", "must be an instance such as `chests[1]`"),
        ("fire give(chests[1], 2", "write fire NODE(ARGUMENTS)"),
        ("fire bump", "`bump` is a family: name one member, as in `bump[1]`"),
        ("set cell[4] 1", "the model has no `cell[4]`"),
        ("set cell[1] 0.5", "`cell[1]` is no `real pool`"),
        ("set cell[1] 1e19", "`cell[1]` is no `real pool`"),
        ("set mood 1", "only an action changes"),
    ] {
        run(&format!("--do '1 {action}'")).exits(2).prints("").says(message);
    }
    run("--do '1 fire burn(chests[7])'").exits(2).says("no live instance 7");
}

#[test]
fn a_subscript_is_told_from_an_instances_number() {
    run("--do '1 fire bump[2]' --do '1 add cell[3] 5' --tune cell[1]=7")
        .prints("step,dust,cell[1],cell[2],cell[3],chests\n1,0.5,7,3,8,3\n");
    run("--watch 'cell[1] + cell[3]' --watch '[5, 6][cell[1]]' --watch chests[3].ore").shows("\n1,4,6,10\n");
    let rooms = "Mouse { pool age at 4 }  for n in 1..2 { pool room[n] of Mouse at 2 }";
    folder(rooms)
        .micromach("run m.mm --steps 0 --format csv --watch room[2][1].age --do '0 add room[2][1].age 1'")
        .shows("\n0,5\n");
}

#[test]
fn a_real_amount_is_printed_so_that_it_reads_back() {
    for amount in ["0.30000000000000004", "3", "1e-7", "1.2345678901234568e18", "1.5e400"] {
        let set = format!("--watch dust --do '1 set dust {amount}'");
        run(&set).prints(&format!("step,dust\n1,{amount}\n"));
        run(&format!("--watch dust --tune dust={amount}")).shows(&format!("\n1,{amount}\n"));
        folder(MODEL).micromach(&format!("run m.mm --steps 1 --final {set}")).shows(&format!(" {amount}\n"));
    }
    let value =
        |flags: &str| folder(MODEL).micromach(&format!("run m.mm --final --format json {flags}")).json();
    assert_eq!(value("--do '1 add dust -0.25'")["values"]["dust"], 0.25);
    assert_eq!(value("--do '1 add dust 1.5e400'")["values"]["dust"], "1.5e400");
    run("--do '1 add dust -0.75'").exits(2).says("cannot hold less than 0");
}

#[test]
fn a_choice_shows_its_key_to_people_and_its_place_to_programs() {
    let shown = |format| {
        folder(MODEL)
            .micromach(&format!("run m.mm --steps 1 --watch mood --do '1 fire cheer' --format {format}"))
    };
    shown("table").prints("step  mood\n   0  glum\n   1  glad\n");
    shown("csv").prints("step,mood\n0,0\n1,1\n");
    shown("json").shows(r#"{"step":1,"values":{"mood":1},"keys":{"mood":"glad"}}"#);
}

#[test]
fn a_priority_may_have_arguments_or_find_them_or_be_a_family() {
    run(&format!("{ORES} --player 'priority:give(chests[1], chests[2], 11),give(chests[2], chests[1], 3)'"))
        .shows("\n1,13,7\n");
    run(&format!("{ORES} --player priority:give")).shows("\n1,9,11\n");
    run(&format!("{ORES} --player priority:give --press activate")).shows("\n1,9,11\n");
    run("--watch cell[1] --watch cell[2] --player priority:bump --tune cell[1]=3").shows("\n1,3,3\n");

    let nested =
        "Buff { pool power }  Hero { inout pool buffs of Buff }  pool heroes of Hero at 2  pool cured
        user action cure(hero in heroes, buff in hero.buffs) { remove buff  source --> cured }";
    folder(nested)
        .micromach("run m.mm --final --format csv --watch cured --player priority:cure --do '0 set heroes[2].buffs 3'")
        .shows("\n20,3\n");
}

#[test]
fn the_random_player_finds_amounts_that_it_can_pay_and_balance_replays_it() {
    let shop = folder(
        "pool gold at 40  pool buys  user action buy(n in 1..1e9) { gold -n-> drain  source --> buys }",
    );
    let flags = "m.mm --steps 200 --final --format json --player random";
    let all = shop.micromach(&format!("balance {flags} --runs 20")).json();
    assert_eq!(all["values"]["gold"][0]["max"], 0);
    assert!(all["values"]["buys"][0]["min"].as_u64() < Some(40), "some buy several at once");
    assert_eq!(
        shop.micromach(&format!("balance {flags} --runs 1 --seed 7")).json()["values"]["buys"][0]["max"],
        shop.micromach(&format!("run {flags} --seed 7")).json()["values"]["buys"],
    );
}

#[test]
fn balance_sums_up_amounts_of_any_size() {
    let folder =
        folder("real pool big  real pool small  start action luck { set big = 3e400  set small = 0.25 }");
    let flags = "balance m.mm --runs 4 --steps 2";
    let values = &folder.micromach(&format!("{flags} --final --format json")).json()["values"];
    assert_eq!([&values["big"][0]["mean"], &values["big"][0]["p50"]], [&json!("3e400"); 2]);
    assert_eq!([&values["small"][0]["mean"], &values["small"][0]["sd"]], [&json!(0.25), &json!(0.0)]);
    folder.micromach(&format!("{flags} --format csv")).shows("big,2,4,3e400,0,3e400,");
    folder.micromach(&format!("{flags} --html -")).shows("big, in powers of ten");
}

#[test]
fn a_trace_of_actions_and_real_amounts_replays() {
    let folder = folder(MODEL);
    let script = "--do '1 fire give(chests[1], chests[2], 4)' --do '1 set dust 2.5' --do '2 fire bump[1]'";
    let trace = folder.micromach(&format!("run m.mm --steps 2 --format trace {script}")).exits(0);
    let trace = trace.shows("fire give(chests[1], chests[2], 4)").shows("2.5").shows("fire bump[1]");
    folder.write("t.mmt", trace.stdout);
    folder.micromach("replay m.mm --trace t.mmt").exits(0);
}

#[test]
fn a_sweep_of_vast_amounts_is_charted_in_powers_of_ten() {
    folder("real pool dust  pool gems")
        .micromach("balance m.mm --runs 2 --steps 2 --watch gems --sweep dust=0.5,1e400 --html -")
        .exits(0)
        .shows("dust, in powers of ten");
}

#[test]
fn a_member_of_a_family_of_lets_is_tuned() {
    let model = r#"table wares = "wares.csv"  for w in wares { let price[w] = w.price }
        Shop { out let rent = 1 }  Shop inn"#;
    let folder = Folder::with(&[("m.mm", model), ("wares.csv", "Ware,Price\nAxe,1\nMax,20\nSaw,300")]);
    let run = |flags: &str| folder.micromach(&format!("run m.mm --steps 0 --format csv {flags}"));
    run("--tune price.axe=5 --tune price.max=60 --watch 'sum(w in wares : price[w])'").shows("\n0,365\n");
    run("--tune wares[axe].price=7 --tune wares.saw.price=0.5 --watch price.axe+price.saw")
        .shows("\n0,7.5\n");
    run("--tune wares[ax].price=7").exits(2).says("has no row `ax`");
    run("--tune inn.rent=5").exits(2).says("only a `let` at the top level");
}

#[test]
fn a_key_or_a_fraction_that_is_parked_is_warned_of() {
    for (old, change) in [
        (r#"table moods = "moods.csv"  choice mood of moods"#, "parked `mood`, which held `glum`"),
        ("real pool dust  start action luck { set dust = 0.5 }", "parked `dust`, which held 0.5"),
    ] {
        let folder = folder(&format!("pool gold  {old}"));
        folder.write("new.mm", "pool gold  action luck { source --> gold }");
        folder.micromach("run m.mm --steps 1 --save s").exits(0);
        folder.micromach("run new.mm --steps 1 --load s").exits(0).says(change).says("warning: loaded");
    }
}

#[test]
fn a_table_is_not_taken_for_a_model() {
    for command in ["check moods.csv", "play moods.csv --port 0", "run m.mm --do '1 amend moods.csv'"] {
        folder(MODEL).micromach(command).exits(2).prints("").says("`moods.csv` is a table, not a model");
    }
    folder(MODEL).micromach("check moods.csv m.mm").exits(0);
}

#[test]
fn the_random_player_reaches_every_copy_past_an_empty_pool() {
    let model = "Pet { out pool fed  user action feed { source --> fed } }
        pool none of Pet  pool pets of Pet at 2  pool gone of Pet  Pet tom";
    let watched = "--watch 'pets[1].fed' --watch 'pets[2].fed' --watch tom.fed";
    let flags = format!("run m.mm --steps 400 --final --format json --player random {watched}");
    let values = folder(model).micromach(&flags).json()["values"].take();
    for path in ["pets[1].fed", "pets[2].fed", "tom.fed"] {
        assert!((70..130).contains(&values[path].as_u64().unwrap()), "{values}");
    }
}
