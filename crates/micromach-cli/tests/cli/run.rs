//! `micromach run`: formats, stops, players and scripts.

use std::io::Read;

use crate::support::{Folder, Outcome, command, micromach, micromach_with_input, repository};

const SHOP: &str = "auto source mine  pool gold  mine -3-> gold
    user instant converter buy  pool swords  gold -5-> buy  buy --> swords
    user instant converter rest  pool naps  gold --> rest  rest --> naps";
const DICE: &str = "auto source s  pool total  s -1..1000-> total";
const TOWERS: &str = "pool towers of Tower at 2
    Tower { pool self at 1  pool xp  user source train  train --> xp  user drain sell  self --> sell }";

fn run(model: &str, flags: &str) -> Outcome {
    micromach_with_input(&format!("run - {flags}"), model)
}

fn last_row(model: &str, flags: &str) -> String {
    run(model, &format!("--final --format csv {flags}")).exits(0).stdout.lines().last().unwrap().into()
}

#[test]
fn each_format_starts_at_step_0() {
    run(SHOP, "--steps 1")
        .exits(0)
        .prints("step  gold  swords  naps\n   0     0       0     0\n   1     3       0     0\n");
    run(SHOP, "--steps 1 --format csv").prints("step,gold,swords,naps\n0,0,0,0\n1,3,0,0\n");
    run(SHOP, "--steps 3 --format json --final --watch gold")
        .prints("{\"step\":3,\"values\":{\"gold\":9}}\n");
    assert_eq!(last_row(SHOP, ""), "20,60,0,0");
}

#[test]
fn watches_keep_fractions_and_are_quoted() {
    run(SHOP, "--steps 1 --final --format csv --watch 'gold / 2' --watch 'min(gold, 2)'")
        .prints("step,gold / 2,\"min(gold, 2)\"\n1,1.5,2\n");
    run(SHOP, "--watch glod").exits(2).says("`gold`").prints("");
}

#[test]
fn the_seed_and_policy_decide() {
    assert_eq!(last_row(DICE, ""), last_row(DICE, "--seed 0"));
    assert_ne!(last_row(DICE, ""), last_row(DICE, "--seed 1"));
    let race = "auto source s  pool p  auto pool a  auto pool b  s --> p  p --> a  p --> b";
    assert_eq!(last_row(race, "--policy ordered"), "20,1,19,0");
    assert_ne!(last_row(race, ""), "20,1,19,0");
}

#[test]
fn a_violation_stops_the_run_unless_it_is_to_go_on() {
    let model = format!("{SHOP}  assert poor : gold < 6 \"too rich\"");
    for flags in ["", "--final", "--final --advance"] {
        let outcome = run(&model, &format!("--format csv {flags}")).exits(1);
        assert!(outcome.says("step 2: assertion `poor` is violated: too rich").stdout.ends_with("2,6,0,0\n"));
    }
    run(&model, "--format csv --keep-going").exits(1).shows("20,60,0,0").says("violated 19 times");
    micromach("run examples/birds.mm --policy ordered").exits(1).says("`b2.fed`");
}

#[test]
fn advance_finds_a_passing_violation_and_the_same_state() {
    let model = format!("{SHOP}  assert never : gold != 2331 \"\"");
    run(&model, "--steps 5000 --final --advance --format csv").exits(1).shows("\n777,2331,");
    let flags = "--steps 3000 --hash --do '1500 fire buy 7'";
    assert_eq!(run(SHOP, flags).exits(0), run(SHOP, &format!("{flags} --advance")));
    run(SHOP, "--advance").exits(2).says("--final");
}

#[test]
fn an_end_is_no_failure() {
    let model = format!("{SHOP}  end rich : gold > 7 \"You win\"");
    run(&model, "--final --format csv").exits(0).shows("\n3,9,").says("ends at `rich`: You win");
}

#[test]
fn actions_are_done_before_their_step_in_order() {
    assert_eq!(last_row(SHOP, "--steps 1 --do '1 set gold 10' --do '1 fire buy 2'"), "1,3,2,0");
    assert_eq!(last_row(SHOP, "--steps 1 --do '1 fire buy' --do '1 add gold 10'"), "1,13,0,0");
    assert_eq!(last_row(SHOP, "--steps 3 --do '3 activate buy'"), "3,4,1,0");
    run(SHOP, "--do '2 fire buy'").exits(0).says("`buy` is refused: `gold` lacks 2");
    run(SHOP, "--do '21 fire buy'").exits(0).says("1 action left out");
}

#[test]
fn scripts_and_flags_keep_their_order() {
    let folder = Folder::with(&[("m", SHOP), ("s", "\u{feff}# shopping\r\n\r\n1 fire buy  // once\r\n")]);
    let flags = "run m --steps 1 --final --format csv";
    folder.micromach(&format!("{flags} --do '1 set gold 5' --script s")).shows("1,3,1,0");
    folder.micromach(&format!("{flags} --script s --do '1 set gold 5'")).shows("1,8,0,0");
}

#[test]
fn instances_are_named_by_number() {
    let flags = "--watch towers --watch 'towers[2].xp' --do '1 fire towers[2].train 4'";
    assert_eq!(last_row(TOWERS, flags), "20,2,4");
    assert_eq!(last_row(TOWERS, &format!("{flags} --do '2 fire towers[2].sell'")), "20,1,");
    run(TOWERS, "--do '1 fire towers[9].sell'").exits(2).says("no live instance 9");
    run(TOWERS, "--do '1 fire towers.sell'").exits(2).says("`towers[1].sell`");
}

#[test]
fn bad_actions_are_refused_before_the_first_step() {
    for (action, message) in [
        ("fire buy", "no step's number"),
        ("9 fier buy", "did you mean `fire`?"),
        ("9 fire bye", "the model has no `bye`"),
        ("9 fire mine", "not a `user` node"),
        ("9 set buy 1", "not a pool"),
        ("9 set gold 1.5", "takes a whole number"),
        ("9 reload nowhere.mm", "no such file"),
    ] {
        run(SHOP, &format!("--do '{action}'")).exits(2).says(message).prints("");
    }
    run(SHOP, "--do '2 set gold -1' --format csv").exits(2).says("its min is 0").shows("1,3,0,0");
}

#[test]
fn players_work_the_user_nodes() {
    assert_eq!(last_row(SHOP, "--steps 6 --player priority:buy"), "6,3,3,0");
    assert_eq!(last_row(SHOP, "--steps 3 --player priority:buy,rest"), "3,3,1,1");
    let row = last_row(SHOP, "--steps 300 --player random");
    assert!(row.split(',').skip(2).all(|count| (60..140).contains(&count.parse::<u32>().unwrap())), "{row}");
    run(SHOP, "--player clever").exits(2).says("`priority:A,B`");
}

#[test]
fn a_billion_firings_are_done_at_once() {
    let mint = "user source mint  pool gold max 700_000_000  mint --> gold";
    let outcome = run(mint, "--steps 1 --final --format csv --do '1 fire mint 1000000000'").exits(0);
    outcome.says("after 700000000 of 1000000000 firings").shows("1,700000000");
}

#[test]
fn many_firings_stop_at_the_first_violation() {
    let mint = "user source mint  pool gold  mint --> gold  assert lucky : gold != 1313 \"unlucky\"";
    let flags = "--steps 1 --final --format csv --do '1 fire mint 5000'";
    run(mint, flags).exits(1).shows("0,1313");
    run(mint, &format!("{flags} --keep-going")).exits(1).shows("1,5000").says("unlucky");
    run(TOWERS, "--do '1 fire towers[2].sell 3'")
        .exits(0)
        .says("after 1 of 3 firings: its instance has ended");
}

#[test]
fn players_fire_unless_told_to_activate() {
    // A plain converter delivers at once when fired, and a step later when activated.
    let model = "pool ore at 9  user converter smelt  pool bars  ore --> smelt  smelt --> bars";
    assert_eq!(last_row(model, "--steps 2 --player priority:smelt"), "2,7,2");
    assert_eq!(last_row(model, "--steps 2 --player priority:smelt --press activate"), "2,7,1");
    let trace = |flags: &str| run(model, &format!("--player random --format trace {flags}")).exits(0).stdout;
    assert!(trace("").contains("fire smelt") && !trace("").contains("activate"));
    assert!(trace("--press activate").contains("activate smelt"));

    let brief = "user source s  pool p  s --> p  auto drain d  p --> d  assert none : p == 0 \"\"";
    run(brief, "--player priority:s --final --format csv").exits(1).prints("step,p\n0,1\n");
}

#[test]
fn tuning_changes_a_let_or_a_first_amount() {
    let model = "let rate = 1  auto source s  pool p  s -rate * 2-> p";
    assert_eq!(last_row(model, "--steps 2 --tune rate=2.5 --tune p=100"), "2,110");
    run(model, "--tune p=0.5").exits(2).says("whole number");
}

#[test]
fn a_fault_is_told_once() {
    let outcome = run("pool zero  auto source s  pool p  s -1 / zero-> p", "").exits(0);
    assert_eq!(outcome.stderr.matches("division by zero").count(), 1, "{}", outcome.stderr);
}

#[test]
fn a_closed_pipe_ends_it_quietly() {
    let arguments = "run examples/idle.mm --steps 1e12 --format csv";
    let mut child = command(&repository(), arguments).spawn().unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0; 10]).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), &output.stderr[..]), (Some(0), &b""[..]));
}

#[test]
fn a_number_beyond_binary64_is_shown_as_it_is() {
    assert_eq!(last_row("let huge = 1.5e400", "--steps 0 --watch huge"), "0,1.5e400");
    let json = run("let huge = 1.5e400", "--steps 0 --watch huge --format json");
    assert_eq!(json.exits(0).stdout, "{\"step\":0,\"values\":{\"huge\":\"1.5e400\"}}\n");
}

#[test]
fn explain_names_the_line_that_keeps_advance_stepping() {
    let bank = |rate: &str| {
        let model = format!("real pool savings at 100\nauto source bank\nbank -{rate}-> savings");
        run(&model, "--steps 100000 --final --advance --explain").exits(0)
    };
    bank("savings / 1e6")
        .says("100.0% of the steps were not skipped, as this formula keeps giving another result")
        .says(":3:1");
    bank("savings / 300|36000").says("no line keeps the model stepping");
    run(SHOP, "--final --explain").exits(2).says("--advance");
}
