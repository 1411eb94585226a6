//! Colours.

use crate::game::{Game, each, io};
use crate::sketch::{self, Format};

/// One red and two blue resources enter `bag` in each step.
fn bag(kind: &str) -> String {
    format!("source r auto colour=Red ; source b auto colour=Blue ; {kind} bag ; r -> bag ; b -> bag : 2")
}

#[test]
fn a_filtered_flow_takes_only_its_colour() {
    for game in each(&(bag("pool") + " ; pool reds auto ; bag -> reds colour=Red : 5")) {
        game.goes("reds", &[0, 1, 2]).goes(game.path(2), &[3, 5, 7]);
    }
    io("pool a start=5 ; converter c auto ; pool b ; a -> c colour=Red ; c -> b")
        .goes("b", &[0])
        .notes("never has any");
}

#[test]
fn a_filtered_state_connection_counts_only_its_colour_all_the_way_down() {
    let counts = "pool next auto ; bag -> next : 3 ; register n : a ; next .. n colour=Blue : a";
    io(&format!("{} ; {counts}", bag("pool")))
        .goes("n", &[0, 2, 4])
        .goes("next", &[0, 3, 6])
        .notes("one colour after");
}

#[test]
fn gates_and_delays_sort_by_colour() {
    let outputs = "pool reds ; pool blues ; bag -> reds colour=Red : 1 ; bag -> blues colour=Blue : 2";
    for game in each(&format!("{} ; {outputs}", bag("gate"))) {
        game.goes("reds", &[1, 2]).goes("blues", &[2, 4]);
    }
    for game in each(&format!("{} ; {outputs}", bag("delay"))) {
        game.goes("reds", &[0, 1, 2]).goes("blues", &[0, 0, 2]);
    }
}

#[test]
fn colours_that_nothing_tells_apart_need_no_pools_of_their_own() {
    assert!(!io(&bag("pool")).goes("bag", &[3]).imported.model.contains("bag_red"));
    let xml = sketch::xml(
        Format::Flash,
        &sketch::elements("pool a start=5 auto ; pool b ; a -> b colour=Red : draw2"),
    );
    Game::of_xml(&xml.replace("colorCoding=\"1\"", "colorCoding=\"0\"")).goes("b", &[2, 4]);
}

#[test]
fn a_colour_may_be_written_as_json() {
    let xml = sketch::xml(
        Format::Io,
        &sketch::elements(&(bag("pool") + " ; pool reds auto ; bag -> reds colour=Red : 5")),
    );
    let json = "<mxResourceConnectionCell resourcesColor='{\"name\": \"Red\"}' id=\"6\"";
    let (before, last) = xml.split_once("<mxResourceConnectionCell id=\"6\"").unwrap();
    Game::of_xml(&format!("{before}{json}{}", last.replace("<Resource name=\"Red\"></Resource>", "")))
        .goes("reds", &[0, 1, 2]);
}

#[test]
fn a_triggered_flow_of_a_colour_that_never_comes_moves_nothing() {
    io("source s auto ; pool a start=5 ; pool b ; a -> b as=f colour=Red ; s .. f : *").goes("b", &[0, 0]);
}
