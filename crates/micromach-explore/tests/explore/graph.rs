//! States and edges.

use micromach_explore::{Actions, Explorer, Limits, Rules, Search, StateGraph, StateId};

use crate::world;

fn build(model: &str, rules: Rules) -> StateGraph {
    StateGraph::build(&world(model), &Search { rules, ..Search::default() }, &[]).unwrap()
}

fn first_actions(model: &str, rules: Rules) -> Vec<String> {
    let graph = build(model, rules);
    let edges = graph.edges(StateId::FIRST).iter();
    edges.map(|edge| graph.label(edge.label).action.name(graph.program()).to_string()).collect()
}

/// How many outcomes the first step has, if so many runs suffice to find them.
fn outcomes_within(model: &str, branching: u64) -> Option<usize> {
    let (start, limits) = (world(model), Limits { branching, ..Limits::default() });
    Explorer::new(&start, Rules::default(), limits).unwrap().successors(&start).ok().map(|all| all.len())
}

fn rivals(count: usize, cake: usize) -> String {
    let rivals: String = (0..count).map(|rival| format!("auto pool r{rival}  cake --> r{rival}\n")).collect();
    format!("pool cake at {cake}\n{rivals}")
}

#[test]
fn eight_rivals_cost_far_less_than_their_orders() {
    assert_eq!(outcomes_within(&rivals(8, 1), 30), Some(8));
    assert_eq!(outcomes_within(&rivals(8, 4), 5_000), Some(70));
    // The eight who eat can do so in 1,814,400 orders.
    assert_eq!(outcomes_within(&rivals(10, 8), 100_000), Some(45));
    assert_eq!(outcomes_within(&rivals(8, 4), 50), None);
}

#[test]
fn turns_that_do_not_compete_are_not_permuted() {
    assert_eq!(outcomes_within(&rivals(8, 8), 4), Some(1));
}

#[test]
fn every_value_of_a_draw_is_an_outcome() {
    for (rate, outcomes) in
        [("2..5", 4), ("roll(3, 6)", 16), ("chance(0.5)", 2), ("chance(1)", 1), ("chance(0)", 1)]
    {
        let model = format!("auto source luck  pool gold  luck -{rate}-> gold");
        assert_eq!(outcomes_within(&model, 100), Some(outcomes), "{rate}");
    }
    let gate = "auto source s  random gate g  pool a  pool b  s -3-> g  g --> a  g --> b";
    assert_eq!(outcomes_within(gate, 100), Some(4));
}

#[test]
fn the_rules_decide_the_actions() {
    let model = "pool gold at 2  user all drain a  user all drain b  user all drain dear
                 gold --> a  gold --> b  gold -9-> dear";
    let one = Rules::default();
    assert_eq!(first_actions(model, one), ["wait", "a", "b"]);
    assert_eq!(first_actions(model, Rules { progress: true, ..one }), ["a", "b"]);
    assert_eq!(first_actions(model, Rules { fire: true, ..one }), ["wait", "a", "b", "fire a", "fire b"]);
    assert_eq!(first_actions(model, Rules { actions: Actions::Any, ..one }).len(), 8);
}

#[test]
fn the_numbers_of_instances_and_of_steps_do_not_tell_states_apart() {
    let model = "Mayfly { pool self at 2  auto drain age  self --> age }
                 pool flies of Mayfly max 1  source eggs  eggs -1|4-> flies";
    assert_eq!(build(model, Rules::default()).len(), 6);
}

#[test]
fn a_final_state_loops_and_is_not_stuck() {
    let model = "pool a at 1  auto drain d  a --> d";
    let (stuck, ended) = (
        build(model, Rules::default()),
        build(&format!("{model}  end over : a == 0 \"\""), Rules::default()),
    );
    let last = StateId(1);
    assert!(stuck.is_stuck(last) && !stuck.is_final(last));
    assert!(ended.is_final(last) && !ended.is_stuck(last));
    assert_eq!(ended.edges(last).iter().map(|edge| edge.target).collect::<Vec<_>>(), [last]);
}
