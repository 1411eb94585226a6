//! Gates.

use crate::game::{each, flash, io};

/// `rate` resources a step reach a gate, whose outputs go to `a` and `b`.
fn split(gate: &str, rate: u32, a: &str, b: &str) -> String {
    format!(
        "source s auto ; gate g {gate} ; pool a ; pool b ; s -> g : {rate} ; g -> a as=f : {a} ; g -> b : {b}"
    )
}

#[test]
fn weights_are_dealt_in_turn() {
    for game in each(&split("plain", 1, "2", "")) {
        game.goes("a", &[1, 2, 2, 3, 4, 4]).goes("b", &[0, 0, 1]);
    }
    io(&split("plain", 30, "1/30", "1/15")).goes("a", &[10]).goes("b", &[20]);
}

#[test]
fn percentages_are_interleaved_and_the_rest_is_destroyed() {
    for game in each(&split("plain", 100, "33%", "66%")) {
        game.goes("a", &[33, 66]).goes("b", &[66, 132]).notes("not in the same order");
    }
    assert_eq!(io(&split("plain", 1, "33%", "66%")).series("b", 20)[19], 12);
    io(&split("plain", 1, "50%", "50%")).goes("a", &[1, 1, 2, 2]);
    io(&split("plain", 1000, "12.3%", "%")).goes("a", &[123]).goes("b", &[877]);
}

#[test]
fn a_random_gate_goes_by_its_weights() {
    let labels = [
        ("30%", "50%", 0.3, 0.5),
        ("1", "3", 0.25, 0.75),
        ("150%", "50%", 0.75, 0.25),
        ("0.5%", "%", 0.005, 0.995),
    ];
    for (a, b, of_a, of_b) in labels.into_iter().chain([("50%-10%", "else", 0.4, 0.6)]) {
        for game in each(&split("dice", 1, a, b)) {
            game.averages("a", of_a).averages("b", of_b).ranges("a", 0, 1);
        }
    }
}

#[test]
fn modifiers_and_activators_change_a_gate_s_shares() {
    let game = |a, b, label| io(&(split("dice", 1, a, b) + " ; pool n start=4 ; n .. f : " + label));
    game("10%", "20%", "+5%").averages("a", 0.3).averages("b", 0.2);
    game("1", "5", "+1").averages("a", 0.5);
    game("50%", "20%", ">9").averages("a", 0.0).averages("b", 0.2);
    game("1", "0", ">9").goes("g", &[0, 0]);
    game(">0", "<=3", "+1").averages("a", 2.0 / 6.0).averages("b", 0.5);
}

#[test]
fn conditions_test_a_die_and_each_true_output_gets_a_copy() {
    for game in each(&split("dice", 1, "==6", "1..2")) {
        game.averages("a", 1.0 / 6.0).averages("b", 2.0 / 6.0);
    }
    flash(&split("dice", 1, ">4", "else")).averages("b", 4.0 / 6.0);
    flash(&split("skill", 2, "==5", "else")).averages("a", 0.5).averages("b", 1.5);
    io(&split("dice", 3, ">0", ">3")).goes("a", &[3, 6]).averages("b", 1.5).ranges("b", 0, 3);
}

#[test]
fn conditions_test_the_rank_at_a_deterministic_gate() {
    for (a, b, of_a, of_b) in
        [("==1", ">1", 1, 4), ("<=3", "2..4", 3, 3), ("!=2", "<1", 4, 0), (">=4", "else", 2, 3)]
    {
        for game in each(&split("plain", 5, a, b)) {
            game.goes("a", &[of_a, 2 * of_a]).goes("b", &[of_b]).goes("g", &[0]);
        }
    }
}

#[test]
fn a_gate_without_inputs_picks_among_its_triggers() {
    let game = |gate, x, y| {
        io(&format!(
            "gate g auto {gate} ; source x ; source y ; pool a ; pool b ; x -> a ; y -> b ; g .. x : {x} ; g .. y : {y}"
        ))
    };
    game("dice", "20%", "50%").averages("a", 0.2).averages("b", 0.5);
    game("plain", "2", "").goes("a", &[0, 1, 2, 2, 3]).goes("b", &[0, 0, 0, 1]);
    game("plain", "33%", "66%").averages("a", 0.33).averages("b", 0.66);
    game("dice", ">2", ">4").averages("a", 4.0 / 6.0).averages("b", 2.0 / 6.0);
    game("plain", "*", "*").goes("a", &[0, 1, 2]).goes("b", &[0, 1, 2]);
}

#[test]
fn a_chain_of_gates_passes_in_one_step_and_a_cycle_loses_nothing() {
    io("source s auto ; gate h ; gate g ; pool a ; s -> g ; g -> h ; h -> a").goes("a", &[1, 2]);
    io("source s start ; gate g ; gate h ; pool a ; s -> g : 4 ; g -> h ; h -> a ; h -> g")
        .goes("a", &[2, 3, 4, 4])
        .notes("a step later");
}

#[test]
fn pulling_from_a_passive_gate_makes_it_pull() {
    let game = io("pool bank start=9 ; gate g ; pool a user ; bank -> g : 2 ; g -> a");
    assert_eq!(game.clicked("a", 3, "a", &[2]), [0, 2, 2]);
}

#[test]
fn a_gate_at_a_full_pool_is_noted() {
    io(&split("plain", 2, "1", "1").replace("pool a", "pool a capacity=1"))
        .goes("b", &[1, 3])
        .notes("`a` is full");
}
