//! A plain click, which is a firing.

use micromach::Node;

use crate::game::{Game, io};

/// Firing the sketch's first node before these steps gives these values, and so does activating it.
#[track_caller]
fn clicks_give(game: &Game, clicks: &[usize], path: &str, values: &[i64]) {
    let mut world = game.world();
    let step = |step| {
        if clicks.contains(&step) {
            world.fire(Node::from_path(game.path(0)), 1).unwrap();
        }
        world.step().unwrap();
        world.get(Node::from_path(path)).unwrap()
    };
    let fired: Vec<i64> = (1..=values.len()).map(step).collect();
    assert_eq!(fired, values, "fired, in\n{}", game.imported.model);
    assert_eq!(game.clicked(path, values.len(), game.path(0), clicks), values, "{}", game.imported.model);
}

#[test]
fn a_click_counts_toward_an_interval() {
    let game = io("source mine user ; pool ore ; mine -> ore interval=2 : 5");
    clicks_give(&game, &[1, 3, 4, 6], "ore", &[0, 0, 5, 5, 5, 10, 10]);
}

#[test]
fn a_click_pulls_every_input_of_a_converter_that_is_also_pushed_into() {
    let game = io("converter c user ; source s auto ; gate g ; pool coal start=2 ; pool bars
        s -> g ; g -> c ; coal -> c ; c -> bars");
    clicks_give(&game, &[2, 4], "bars", &[0, 1, 1, 2, 2]);
}

#[test]
fn a_click_that_falls_short_fires_a_reverse_trigger() {
    let game = io("drain buy user pull-all ; pool gold start=3 ; source bell ; pool rings
        gold -> buy : 2 ; bell -> rings ; buy .. bell : !");
    clicks_give(&game, &[1, 2], "rings", &[0, 0, 1, 1]);
}

#[test]
fn a_click_pulls_through_a_gate() {
    let game = io("drain spend user ; pool bank start=9 ; gate g ; bank -> g : 2 ; g -> spend");
    clicks_give(&game, &[2], "bank", &[9, 7, 7]);
}

#[test]
fn what_a_click_triggers_counts_toward_an_interval() {
    let game = io("source tap user ; source mine ; pool ore ; mine -> ore interval=2 : 5 ; tap .. mine : *");
    let mut world = game.world();
    for _ in 0..4 {
        world.fire(Node::from_path("tap"), 1).unwrap();
        world.step().unwrap();
    }
    assert_eq!(world.get(Node::from_path("ore")).unwrap(), 10);
    assert_eq!(game.clicked("ore", 4, "tap", &[1, 2]), [0, 0, 5, 5]);
}

#[test]
fn where_a_click_does_less_a_note_says_so() {
    io("converter c user ; pool ore ; pool bars ; ore -> c : 3 ; c -> bars").notes("is refused");
    io("pool a user ; source s ; s -> a interval=2").notes("a firing does less");
}
