//! Activation, modes, capacity, and the labels of flows.

use crate::game::{Game, each, flash, io};
use crate::sketch::Format;

fn mine(label: &str) -> String {
    format!("source mine auto ; pool gold ; mine -> gold : {label}")
}

#[test]
fn nodes_act_by_their_activation() {
    for (activation, values) in [("auto", [1, 2, 3]), ("start", [1, 1, 1]), ("passive", [0, 0, 0])] {
        for game in each(&format!("source mine {activation} ; pool gold ; mine -> gold")) {
            game.goes("gold", &values);
        }
    }
    for game in each("source mine user ; pool gold ; mine -> gold : 2") {
        assert_eq!(game.clicked("gold", 4, game.path(0), &[2, 4]), [0, 2, 2, 4]);
    }
}

#[test]
fn any_takes_what_there_is_and_all_everything_or_nothing() {
    for (mode, values) in [("pull-any", [3, 5, 5]), ("pull-all", [3, 3, 3])] {
        for game in each(&format!("pool a start=5 ; pool b auto {mode} ; a -> b : 3")) {
            game.goes("b", &values);
        }
    }
    for (mode, values) in [("push-any", [3, 5, 5]), ("push-all", [3, 3, 3])] {
        io(&format!("source s ; pool a auto start=5 {mode} ; pool b ; s -> a ; a -> b : 3"))
            .goes("b", &values);
    }
}

#[test]
fn a_pool_without_inputs_pushes() {
    for game in each("pool a auto start=2 ; pool b ; a -> b") {
        game.goes("b", &[1, 2, 2]);
    }
}

#[test]
fn a_flow_that_both_ends_work_moves_twice_and_what_arrives_rests() {
    io("source s auto ; pool a auto ; s -> a").goes("a", &[2, 4]);
    io("source s auto ; pool a ; pool b auto ; s -> a ; a -> b").goes("b", &[0, 1, 2]);
}

#[test]
fn rivals_are_noted_and_the_ordered_policy_goes_by_id() {
    let game = io("pool a start=1 ; pool first auto ; pool second auto ; a -> second ; a -> first");
    game.goes("first", &[1]).goes("second", &[0]).notes("goes by id");
}

#[test]
fn a_full_pool_blocks_or_destroys() {
    let sketch = |overflow| format!("pool a auto start=9 ; pool b capacity=3 {overflow} ; a -> b : 2");
    io(&sketch("blocks")).goes("b", &[2, 3, 3]).goes("a", &[7, 6, 6]);
    io(&sketch("overflows")).goes("b", &[2, 3, 3]).goes("a", &[7, 5, 3]);
    flash(&sketch("always")).goes("b", &[2, 3, 3]).goes("a", &[7, 5, 3]);
    io("source s auto ; pool b capacity=3 ; pool c ; s -> b : 2 ; s -> c")
        .goes("b", &[2, 3, 3])
        .goes("c", &[1, 2, 3]);
}

#[test]
fn odd_amounts_are_kept_as_far_as_they_can_be() {
    io("pool a start=5 capacity=2 ; drain d auto ; a -> d").goes("a", &[4, 3]);
    io("source s auto ; pool a start=-2 ; drain d auto ; s -> a ; a -> d").goes("a", &[-1, 0, 1, 1]);
    io("pool a start=1e30 ; pool b start=2.5")
        .goes("a", &[9e18 as i64])
        .goes("b", &[2])
        .notes("cannot hold 2.5");
    io(&mine("-2")).goes("gold", &[0]).notes("moves nothing");
}

#[test]
fn numbers_on_flows() {
    for (label, rate) in [("", 1), ("7", 7), ("+2", 2), ("2+3", 5), ("2*3", 6), ("0", 0), ("200%", 2)] {
        for game in each(&mine(label)) {
            game.goes("gold", &[rate, 2 * rate]);
        }
    }
    io(&mine("6/2")).goes("gold", &[3, 6]);
    io(&mine("5 coins")).goes("gold", &[5]).notes("`5 coins` cannot be read");
    io(&mine("income")).goes("gold", &[1]).notes("`income` cannot be read");
}

#[test]
fn all_takes_all() {
    for game in each("pool a start=7 ; pool b auto ; a -> b : all") {
        game.goes("b", &[7, 7]);
    }
    io(&mine("all")).goes("gold", &[1]).notes("`all` counts as 1");
}

#[test]
fn only_flash_carries_a_fraction_over() {
    flash(&mine("1.5")).goes("gold", &[1, 3, 4, 6]);
    io(&mine("1.5")).goes("gold", &[1, 2, 3]).notes("fraction");
}

#[test]
fn dice_on_flows() {
    let labels =
        [("D6", 1, 6), ("d4", 1, 4), ("2+D3", 3, 5), ("D3+2", 3, 5), ("2D3", 2, 6), ("D3*10", 10, 30)];
    for (label, least, most) in labels.into_iter().chain([("D", 1, 6), ("S", 2, 8), ("D3+D2", 2, 5)]) {
        for game in each(&mine(label)) {
            game.ranges("gold", least, most).averages("gold", (least + most) as f64 / 2.0);
        }
    }
    for unset in ["ST", "M"] {
        io(&mine(unset)).goes("gold", &[1, 2]).notes("stands for nothing");
    }
}

#[test]
fn a_percentage_is_a_chance_and_never_a_share() {
    for game in each("pool a start=100000 ; pool b auto ; a -> b : 30%") {
        game.ranges("b", 0, 1).averages("b", 0.3);
    }
    io(&mine("250%")).ranges("gold", 2, 3).averages("gold", 2.5);
    io(&mine("20%+5%")).averages("gold", 0.25);
    io(&mine("12.5%")).averages("gold", 0.125);
    io(&mine("2+D3*50%")).averages("gold", 2.0).notes("same mean");
}

#[test]
fn a_multiplier_draws_that_many_times() {
    for game in each(&mine("3*D2")) {
        assert!(game.ranges("gold", 3, 6).gains("gold", 100).contains(&4));
    }
    for game in each(&mine("4*50%")) {
        game.ranges("gold", 0, 4).averages("gold", 2.0);
    }
    flash(&(mine("1*2") + " ; pool n ; mine -> n ; n .. rate : +1m").replace("-> gold", "-> gold as=rate"))
        .goes("gold", &[2, 6, 12]);
}

#[test]
fn an_interval_counts_the_times_that_a_flow_is_worked() {
    for game in each("source s auto ; pool a ; pool b ; s -> a interval=3 : 2 ; s -> b") {
        game.goes("a", &[0, 0, 2, 2, 2, 4]).goes("b", &[1, 2, 3]);
    }
    for game in each("source s user ; pool a ; s -> a interval=2 : 5") {
        assert_eq!(game.clicked("a", 7, game.path(0), &[1, 3, 4, 7]), [0, 0, 5, 5, 5, 5, 10]);
    }
    let late = "source t auto ; pool time ; t -> time ; source s auto ; pool a ; time .. s : >0 ; s -> a interval=2 : 1";
    io(late).goes("a", &[0, 0, 1, 1, 2]);
    io("pool a start=5 ; pool b ; a -> b interval=2").goes("b", &[0, 0, 0]).notes("no turn counts it");
}

#[test]
fn an_interval_may_be_dice_or_be_lengthened() {
    for game in each("source s auto ; pool a ; s -> a interval=D3 : 1") {
        game.averages("a", 0.5);
    }
    Game::of(Format::OldIo, &mine("2/(3+D5)"))
        .ranges("gold", 0, 2)
        .averages("gold", 2.0 / 6.0)
        .notes("interval");
    io("source s auto ; pool a ; s -> a as=f interval=1 ; a .. f : +1i").goes("a", &[1, 1, 2, 2, 2, 3]);
}

#[test]
fn flows_that_can_carry_nothing_are_left_out_with_a_note() {
    let game = io(
        "source s auto ; pool a ; text t ; drain d ; s -> a ; s -> gone ; a -> t ; d -> a ; a -> s ; x .. y",
    );
    game.goes("a", &[1, 2]).notes("from `s` to nowhere").notes("to the text").notes("from this drain");
    game.notes("to this source").notes("from nowhere to nowhere");
}

#[test]
fn a_sum_before_a_chance_is_its_multiplier() {
    io("source s auto ; pool a ; s -> a : 2+D5*50%").averages("a", 2.5).notes("all of `2+D5`");
}
