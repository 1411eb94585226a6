//! Converters and traders.

use crate::game::{each, io};

#[test]
fn a_converter_pays_and_delivers_in_one_step() {
    for game in
        each("pool ore start=7 ; converter c auto pull-all ; pool bars ; ore -> c : 3 ; c -> bars : 2")
    {
        game.goes("bars", &[2, 4, 4]).goes("ore", &[4, 1, 1]);
    }
    io("pool ore ; converter c auto ; pool bars ; ore -> c : all ; c -> bars").goes("bars", &[0, 0]);
}

#[test]
fn pull_any_keeps_part_payment() {
    let smith = "source s auto ; pool ore ; s -> ore ; pool bars ; ore -> c : 3 ; c -> bars";
    for game in each(&format!("{smith} ; converter c auto")) {
        game.goes("ore", &[1, 1, 1, 1]).goes("bars", &[0, 0, 0, 1, 1, 1, 2]);
    }
    let game = io(&format!("{smith} ; converter c user"));
    assert_eq!(game.clicked("ore", 5, "c", &[3, 5]), [1, 2, 1, 2, 2]);
    assert_eq!(game.clicked("bars", 5, "c", &[3, 5]), [0, 0, 0, 0, 1]);
    io(&format!("{smith} ; converter c auto ; pool coal start=5 ; coal -> c : 2"))
        .goes("coal", &[3, 3, 3, 3, 1])
        .goes("bars", &[0, 0, 0, 1, 1, 1, 2, 2, 2, 2, 2]);
}

#[test]
fn a_converter_converts_what_is_pushed_into_it() {
    for game in each("source s auto ; converter c ; pool bars ; s -> c : 3 ; c -> bars : 2") {
        game.goes("bars", &[2, 4]);
    }
    io("pool ore auto start=5 ; converter c ; pool bars ; ore -> c : 2 ; c -> bars")
        .goes("bars", &[1, 2, 2, 2]);
    io("source s auto ; gate g dice ; converter c ; pool bars ; s -> g : 4 ; g -> c : 50% ; c -> bars : 10")
        .averages("bars", 20.0)
        .ranges("bars", 0, 40);
    io("source s auto ; converter c ; pool bars ; s -> c : D3 ; c -> bars").goes("bars", &[1, 2, 3]);
    let fed =
        "source s auto ; pool coal start=2 ; converter c user ; pool bars ; s -> c ; coal -> c ; c -> bars";
    let game = io(&fed.replace("s -> c ;", "gate g ; s -> g ; g -> c ;"));
    assert_eq!(game.clicked("bars", 4, game.path(2), &[2, 4]), [0, 1, 1, 2]);
}

#[test]
fn a_chain_passes_in_one_step_whatever_its_order() {
    let nodes = "converter third ; converter second ; converter first auto ; source s ; pool a";
    for game in
        each(&format!("{nodes} ; s -> first ; first -> second : 2 ; second -> third : 3 ; third -> a : 5"))
    {
        game.goes("a", &[5, 10]);
    }
    io("source s ; converter c auto ; gate g ; pool a ; s -> c ; c -> g : 3 ; g -> a").goes("a", &[3, 6]);
    io("source s auto ; converter c ; gate g ; pool a ; s -> c ; c -> g : 3 ; g -> a")
        .goes("a", &[0, 3, 6])
        .notes("a step later");
}

#[test]
fn converters_in_a_cycle_go_round_once_a_step() {
    let game = io("source s start ; gate g ; converter x ; pool a ; s -> g ; g -> x ; x -> a ; x -> g");
    game.goes("a", &[1, 2, 3]);
}

#[test]
fn triggers_hear_of_conversions() {
    for origin in ["c", "bars"] {
        for nodes in ["source s auto ; converter c", "source s ; converter c auto"] {
            let bell = format!("source bell ; pool rings ; bell -> rings ; {origin} .. bell : *");
            io(&format!("{nodes} ; pool bars ; s -> c interval=2 : 1 ; c -> bars ; {bell}"))
                .goes("rings", &[0, 0, 1, 1, 2]);
        }
    }
}

#[test]
fn a_trader_waits_for_both_and_passes_each_to_its_colour() {
    let pools = "pool gold start=7 colour=Red ; pool wood start=9 colour=Green ; pool seller ; pool buyer ; trader t auto";
    let flows = "gold -> t colour=Red : 3 ; wood -> t colour=Green : 2 ; t -> seller colour=Red : 3 ; t -> buyer colour=Green";
    for game in each(&format!("{pools} ; {flows}")) {
        game.goes("seller", &[3, 6, 6]).goes("buyer", &[2, 4, 4]).goes("wood", &[7, 5, 5]).notes("passes on");
    }
    for game in each("pool a start=4 ; trader t auto ; pool b ; a -> t : 2 ; t -> b : 5") {
        game.goes("b", &[5, 10, 10]);
    }
}
