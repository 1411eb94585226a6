//! `micromach solve`, and the games in `examples/`.

use serde_json::Value;

use crate::support::{Folder, Outcome, micromach, micromach_with_input};

const COUNT: &str = "pool n at 1  user source inc  user source double  inc --> n  double -n-> n";
const GAMBLE: &str = "pool gold  user source bet  bet -5 * chance(0.5)-> gold";

fn solve(model: &str, flags: &str) -> Outcome {
    micromach_with_input(&format!("solve - {flags}"), model)
}

/// Solves an example, amended by a further section.
fn example(name: &str, section: &str, flags: &str) -> Outcome {
    micromach_with_input(&format!("solve examples/{name}.mm - --json {flags}"), format!("modify {section}"))
}

#[track_caller]
fn assert_script_ends_at(name: &str, answer: &Value, end: &str) {
    let command = format!("run examples/{name}.mm --steps 100 --final --script -");
    let outcome = micromach_with_input(&command, answer["script"].as_str().unwrap()).exits(0);
    outcome.says(&format!("step {}: the game ends at `{end}`", answer["steps"]));
}

#[test]
fn the_shortest_series_is_a_script_even_in_an_endless_graph() {
    let script = solve(COUNT, "--goal 'n == 100'").exits(0).shows("takes 8 steps").stdout;
    assert!(!script.contains("luck"));
    let folder = Folder::with(&[("m", COUNT), ("s", &script)]);
    folder.micromach("run m --script s --steps 8 --final --format csv").prints("step,n\n8,100\n");
    assert_eq!(solve(COUNT, "--goal 'n == 1' --json").exits(0).json()["steps"], 0);
    assert_eq!(solve(COUNT, "--goal 'n == 7' --actions any --json").exits(0).json()["steps"], 2);
}

#[test]
fn no_solution_is_told_from_a_limit() {
    let bounded = COUNT.replace("at 1", "at 1 max 50");
    solve(&bounded, "--goal 'n == 51'").exits(1).shows("No solution");
    solve(COUNT, "--goal 'n == 0' --max-states 500").exits(3).shows("undecided").shows("`n`");
    solve(COUNT, "--goal 'n == 100' --max-steps 7").exits(3);
    solve(COUNT, "--goal 'n == 100' --max-steps 8").exits(0);
}

#[test]
fn a_series_that_needs_luck_says_so_and_names_a_seed() {
    for flags in ["", "--progress"] {
        let answer = solve(GAMBLE, &format!("--goal 'gold >= 15' --json {flags}")).exits(0).json();
        assert_eq!((&answer["needs_luck"], &answer["steps"]), (&true.into(), &3.into()));
        let folder = Folder::with(&[("m", GAMBLE), ("s", answer["script"].as_str().unwrap())]);
        let command = format!("run m --script s --steps 3 --final --format csv --seed {}", answer["seed"]);
        folder.micromach(&command).prints("step,gold\n3,15\n");
    }
    solve(GAMBLE, "--goal 'gold >= 15' --fire").exits(0).shows("needs luck");
    solve(GAMBLE, "--goal 'gold >= 15' --sure").exits(1);
}

#[test]
fn luck_is_avoided_where_that_costs_nothing_or_is_asked() {
    let model = format!(
        "{GAMBLE}  user source work  work -2-> gold  auto source s  pool noise max 9  s -1..3-> noise"
    );
    let answer = solve(&model, "--goal 'gold >= 2' --json").exits(0).json();
    assert_eq!((&answer["needs_luck"], &answer["actions"][0]), (&false.into(), &"work".into()));
    assert_eq!(solve(&model, "--goal 'gold >= 10' --json").json()["steps"], 2);
    assert_eq!(solve(&model, "--goal 'gold >= 10' --json --sure").json()["steps"], 5);
}

#[test]
fn instances_are_named_by_their_numbers() {
    let model = "pool pets of Pet  user source adopt  adopt --> pets  Pet { out pool fat  user source feed  feed --> fat }";
    solve(model, "--goal 'sum(pets.fat) == 1'").exits(0).shows("1 activate adopt\n2 activate pets[1].feed\n");
}

#[test]
fn nim_is_lost_exactly_at_multiples_of_4() {
    for heap in 1..=21 {
        let outcome = example("nim", &format!("let heap = {heap}"), "--goal won --opponent rival");
        let answer = outcome.exits(i32::from(heap % 4 == 0)).json();
        for position in answer["strategy"].as_array().into_iter().flatten() {
            if position["values"]["yourTurn"] == 1 {
                let stones = position["values"]["stones"].as_u64().unwrap();
                assert_eq!(position["action"], format!("you.take{}", stones % 4));
            }
        }
        assert_eq!(answer["steps"], Value::from((heap % 4 != 0).then_some(heap / 4 * 2 + 1)));
    }
}

#[test]
fn tic_tac_toe_is_a_draw_with_5478_positions() {
    assert_eq!(example("tic_tac_toe", "", "--goal false").exits(1).json()["states"], 5478);
    example("tic_tac_toe", "", "--goal xWins --opponent '*.o'").exits(1);
    example("tic_tac_toe", "", "--goal oWins --opponent '*.x'").exits(1);
    assert_eq!(
        example("tic_tac_toe", "", "--goal 'xWins || draw' --opponent '*.o'").exits(0).json()["steps"],
        9
    );
    assert_eq!(example("tic_tac_toe", "", "--goal final").exits(0).json()["steps"], 5);
}

#[test]
fn lightbot_has_a_shortest_program() {
    let answer = example("lightbot", "", "--goal solved").exits(0).json();
    assert_eq!(answer["steps"], 19);
    assert_script_ends_at("lightbot", &answer, "solved");
}

#[test]
fn pacman_beats_only_a_ghost_that_cannot_turn_back() {
    let answer = example("pacman", "", "--goal won --opponent ghost").exits(0).json();
    assert_script_ends_at("pacman", &answer, "won");
    example("pacman", "let ghostTurnsBack = true", "--goal won --opponent ghost").exits(1);
}

#[test]
fn king_and_rook_mate() {
    let answer = example("chess", "", "--goal mate --opponent 'black*'").exits(0).json();
    assert_eq!(answer["steps"], 13);
    assert_script_ends_at("chess", &answer, "mate");

    let cornered = "pool kingX at 3  pool kingY at 3  pool blackX at 3  pool blackY at 5";
    let answer = example("chess", cornered, "--goal mate --opponent 'black*' --depth 1").exits(0).json();
    assert_eq!(answer["actions"], serde_json::json!(["rookTo5.go"]));
}

#[test]
fn minimax_looks_past_the_greedy_move() {
    let model =
        "pool gold  pool mines  pool turn max 1  user instant converter dig  user instant converter build
        dig -3 + 10 * mines-> gold  dig --> turn  build --> mines  build --> turn
        user instant converter rob  turn --> rob  gold -min(gold, 2)-> rob
        user instant converter rest  turn --> rest";
    let best = |depth| {
        let answer =
            solve(model, &format!("--opponent rob rest --score gold --json --depth {depth}")).exits(0).json();
        (answer["moves"][0]["action"].as_str().unwrap().to_owned(), answer["score"].as_f64().unwrap())
    };
    assert_eq!(
        [best(1), best(2), best(4)],
        [("dig".into(), 3.0), ("dig".into(), 1.0), ("build".into(), 11.0)]
    );
    let flags = "--goal 'gold > 20' --opponent rob,rest --score gold --depth";
    solve(model, &format!("{flags} 4")).exits(3).shows("no win within 4 moves").shows("1 activate build");
    solve(model, &format!("{flags} 5")).exits(0).shows("A strategy");
}

#[test]
fn bad_questions_are_refused() {
    let nim = |flags: &str| micromach(&format!("solve examples/nim.mm {flags}")).exits(2).prints("");
    nim("").says("--goal");
    nim("--goal 'stone == 0'").says("<goal>:1:1").says("`stones`");
    nim("--goal won --opponent rival.take4").says("did you mean");
    nim("--goal won --opponent stones").says("not a `user` node");
    nim("--goal won --opponent 'z*'").says("matches no");
    nim("--goal won --score stones").says("--depth");
}
