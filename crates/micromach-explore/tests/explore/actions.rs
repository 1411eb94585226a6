//! Actions, choices, timers and real pools, on small models whose answers are known.

use micromach_explore::{Actions, Limit, Limits, Rules, Search, StateGraph, Trace, Wanted, replay, verify};

use crate::{search, undivided, verdict, world};

const CHESTS: &str = "Chest { pool ore at 2 }   pool chests of Chest at 2
    user action give(giver in chests, taker in chests, n in 1..3) { giver.ore -n-> taker.ore }";

fn graph(model: &str, rules: Rules) -> StateGraph {
    StateGraph::build(&world(model), &Search { rules, ..search(Limits::default()) }, &[]).unwrap()
}

/// The shortest play that breaks an assertion. It replays.
fn trail(model: &str) -> Trace {
    let trace = verdict(model).violations.remove(0).trace;
    let again = replay(&world(model), &trace.to_string(), Limits::default());
    assert_eq!(again.map(|again| again.breaches), Ok(trace.breaches.clone()), "{trace}");
    trace
}

fn findings(model: &str) -> Vec<String> {
    verdict(model).findings.iter().map(ToString::to_string).collect()
}

#[test]
fn an_action_with_parameters_is_fired_with_each_argument_even_without_firings() {
    let graph = graph(CHESTS, Rules::default());
    assert_eq!(graph.len(), 5);
    let first = graph.edges(micromach_explore::StateId::FIRST).iter();
    let names: Vec<_> =
        first.map(|edge| graph.label(edge.label).action.name(graph.program()).to_string()).collect();
    assert_eq!(names.len(), 1 + 2 * 2 * 2, "{names:?}");
    assert!(names.contains(&"fire give(chests#2, chests#1, 2)".to_owned()), "{names:?}");
}

#[test]
fn a_trail_has_the_arguments_and_tells_what_the_action_did() {
    let model = format!("{CHESTS} assert light : greatest(chests.ore) < 4 \"\"");
    let trace = trail(&model);
    assert_eq!(trace.script().to_string(), "1 fire give(chests[1], chests[2], 2)\n");
    assert_eq!(trace.transitions[0].sentences()[1], "give moves 2 from chests[1].ore to chests[2].ore");
    let mut played = world(&model);
    trace.transitions[0].deed.perform(&mut played).unwrap();
    assert_eq!(played.get(played.locate("chests[2].ore").unwrap()), Ok(4));
}

#[test]
fn a_parameter_may_lie_in_an_earlier_one() {
    let model = "Buff { pool power }   Hero { pool buffs of Buff max 2 }   pool heroes of Hero at 3
        start action bless { pick h in heroes by -1 { } for h in heroes { if sum(heroes.buffs) < 3 { any source -2-> h.buffs } }
            pick h in heroes { reset h.buffs } }
        user action drop(n in 1..2, hero in heroes, buff in hero.buffs) { require n == 2  remove buff }
        assert kept : now == 0 || sum(heroes.buffs) > 0 \"\"";
    let script = trail(model).script().to_string();
    assert_eq!(
        script,
        "2 fire drop(2, heroes[2], heroes[2].buffs[1])\n2 fire drop(2, heroes[2], heroes[2].buffs[2])\n"
    );
}

#[test]
fn too_many_arguments_are_refused_at_once_and_by_name() {
    let model =
        "pool p   user action pay(a in 1..1e9, b in 1..1e9) { set p = a }   assert some : p >= 0 \"\"";
    let undecided = verdict(model).undecided.unwrap();
    assert_eq!((undecided.limit, undecided.states), (Limit::Branching, 1));
    assert!(
        undecided.to_string().contains("`pay` can be fired with 1000000000000000000 sets"),
        "{undecided}"
    );
}

#[test]
fn every_value_of_the_dice_is_explored_and_successes_are_no_part_of_a_state() {
    let model = "pool face   user action throw { set face = 1..6 }";
    assert_eq!(graph(model, Rules::default()).len(), 7);
    let trace = trail(&format!("{model} assert unlucky : face != 5 \"\""));
    assert_eq!(trace.to_string(), "activate throw\nface=5\ndid throw\nstep\nviolate unlucky\n");
}

#[test]
fn an_action_reads_what_its_step_has_made() {
    let model = "auto source mine  pool ore max 3  mine --> ore   pool seen
        auto action look { set seen = ore }   assert fresh : seen == ore \"\"";
    let verdict = verdict(model);
    assert_eq!((verdict.complete, verdict.states, verdict.violations.len()), (true, 4, 0));
}

#[test]
fn amounts_that_only_actions_change_are_stored_whole() {
    let model = "Rat { pool age }   pool rats of Rat max 3   pool debt min -9   pool hoard
        user action breed { new rat in rats   debt -3-> drain   set hoard = 1000 * rats }
        assert few : rats + hoard - debt < 3012 \"\"";
    assert_eq!(trail(model).steps(), 3);
}

#[test]
fn one_action_a_step_must_succeed() {
    let model = "pool gold at 2   user action buy { gold --> drain }";
    let (one, any) =
        (graph(model, Rules::default()), graph(model, Rules { actions: Actions::Any, ..Rules::default() }));
    assert_eq!((one.len(), one.edge_count(), any.edge_count()), (3, 5, 6));
}

#[test]
fn actions_run_in_waves_and_trigger_nodes() {
    let model = "pool a max 1  pool b max 1  pool c max 1
        user action first(n in 1..1) { source -n-> a }   source second  second --> b   action third { source --> c }
        first .*.> second   second .*.> third   assert quiet : c == 0 \"\"";
    let trace = trail(model);
    assert_eq!((trace.steps(), trace.firings()), (0, 1));
    assert_eq!(
        trace.transitions[0].sentences()[1..4],
        ["first gives 1 to a", "second gives 1 to b", "third gives 1 to c"]
    );
}

#[test]
fn a_story_names_the_inner_action_and_leaves_out_what_was_undone() {
    let model = "Pet { pool joy }   pool pets of Pet   pool gold at 5   pool luck at 2
        action adopt { new pet in pets   set pet.joy = 3 }
        user action shop { gold --> drain   try { gold --> drain  require false } else { do adopt }   reset luck }
        assert alone : pets == 0 \"\"";
    let expected =
        ["shop takes 1 from gold", "adopt begins pets[1] and sets pets[1].joy to 3", "shop resets luck"];
    assert_eq!(trail(model).transitions[0].sentences()[1..], expected);
}

#[test]
fn the_members_of_a_family_replay() {
    let model = "for i in 1..2 { pool cell[i] at 1   user action push_[i] { cell[i] --> cell[3 - i] } }
        assert even : cell[1] > 0 \"\"";
    assert_eq!(trail(model).script().to_string(), "1 activate push_[1]\n");
}

#[test]
fn the_steps_number_is_kept_as_far_as_it_matters() {
    let states = |test: &str| {
        let model = format!("pool idle   let unread = now   assert test : {test} \"\"");
        let limits = Limits { states: 500, ..Limits::default() };
        let [divided, whole] = [model.clone(), undivided(&model)].map(|model| {
            let verdict = verify(&world(&model), &search(limits), Wanted::All).unwrap();
            assert!(verdict.violations.is_empty(), "{test}");
            assert!(verdict.undecided.is_none_or(|it| it.to_string().contains("kept growing: `now`")));
            verdict.complete.then_some(verdict.states)
        });
        assert_eq!(divided, whole, "{test}");
        whole
    };
    assert_eq!(states("idle == 0"), Some(1));
    assert_eq!(states("mod(now, 4) + mod(now + 1, 6) < 99"), Some(12));
    assert_eq!(states("mod(floor(now / 5), 3) < 3"), Some(15));
    assert_eq!(states("mod(now, 2.5) < 3"), Some(5));
    assert_eq!(states("now < 10 || idle == 0"), Some(12));
    assert_eq!(states("min(now, 3) + mod(now, 2) < 9"), Some(6));
    assert_eq!(states("max(now, 3) > idle"), None);
    assert_eq!(states("now >= idle"), None);
}

#[test]
fn a_late_step_is_not_taken_for_an_early_one() {
    let steps = |model: &str| [model.to_owned(), undivided(model)].map(|model| trail(&model).steps());
    assert_eq!(steps("assert early : now < 40 \"\""), [40; 2]);
    assert_eq!(steps("assert early : 10 - floor(now / 4) != 2 || mod(now, 7) != 6 \"\""), [34; 2]);
    assert_eq!(steps("auto source s  pool p  s -now == 9-> p  assert none : p == 0 \"\""), [9; 2]);
    assert_eq!(steps("auto source s  pool p  s -now * now-> p  assert few : p < 55 \"\""), [5; 2]);
    assert_eq!(steps("pool p  auto action pay every 7 { source --> p }  assert few : p < 3 \"\""), [21; 2]);
}

#[test]
fn a_timer_counts_down_and_its_drain_is_in_no_report() {
    let model = "timer rest at 2   timer unused   pool gold max 2
        user action dig { require rest == 0   set rest = 2   source --> gold }";
    assert_eq!(findings(model), [""; 0]);
    let trace = trail(&format!("{model} assert poor : gold < 2 \"\""));
    assert_eq!(
        (trace.steps(), &trace.transitions[0].sentences()[..]),
        (4, &["rest counts down".to_owned()][..])
    );
    assert_eq!(trace.transitions[0].to_string(), "step\n");
}

#[test]
fn findings_know_of_actions_and_real_flows() {
    let model = "real pool sap max 1   auto any source tree   tree -0.5-> sap   pool gold   drain tax   gold --> tax
        user action boil { sap -2-> drain }   user action tap { sap -0.5-> drain }   boil .*.> tax   tap .*.> tax";
    let expected = [
        "starvation: `tax` never moves anything",
        "drought: `gold --> tax` never carries anything",
        "inactivity: `boil .*.> tax` never fires",
        "refusal: `boil` never succeeds",
    ];
    assert_eq!(findings(model), expected);
}

#[test]
fn real_amounts_are_stored_whole_and_replay() {
    let model = "real pool cookies at 1e-300   auto source oven   oven -cookies * 1e100-> cookies
        assert sane : cookies < 1e450 \"\"";
    assert_eq!([model.to_owned(), undivided(model)].map(|model| trail(&model).steps()), [8; 2]);
}

#[test]
fn rivals_for_a_real_pool_go_in_every_order() {
    let eaters: String =
        (1..=4).map(|n| format!("auto real pool e{n} max 0.5  cake -0.5-> e{n}\n")).collect();
    let model = format!("real pool cake at 1.25\n{eaters}");
    // Two get a half, and one of the others a quarter.
    assert_eq!(graph(&model, Rules::default()).len(), 1 + 6 * 2);
    assert_eq!(verdict(&model).states, 13);
    let givers = "real pool jar max 1  real pool a at 0.75  real pool b at 0.75  auto push pool none
        auto real pool sink max 1  a -0.75-> sink  b -0.75-> sink";
    assert_eq!(verdict(givers).states, 3);
}

#[test]
fn the_searchs_own_budget_never_passes_for_a_refusal() {
    for command in ["source -1e6-> rats", "try { source -1e6-> rats }", "any source -1e6-> rats"] {
        let model = format!(
            "Rat {{ pool age }}   pool rats of Rat max 1e6   user action breed(n in 1..1) {{ {command} }}"
        );
        let limits = Limits { memory: 1 << 20, ..Limits::default() };
        let verdict = verify(&world(&model), &search(limits), Wanted::All).unwrap();
        assert_eq!(verdict.undecided.map(|it| it.limit), Some(Limit::Memory), "{command}");
    }
}
