//! Graphs without end, and graphs that are long.

use micromach_explore::{Limit, Limits, Search};
use micromach_logic::{Comparison, Observation, Query, Relation};

use crate::{behaviour, compile, search};

const ENDLESS: &str = "auto source mine  pool gold  mine --> gold";

fn within(states: u64) -> Search {
    Search { limits: Limits { states, ..Limits::default() }, ..search() }
}

#[test]
fn a_limit_leaves_open_what_lies_beyond_it() {
    let program = compile(ENDLESS);
    let queries = [
        Query::formula(&program, "AG gold >= 0"),
        Query::formula(&program, "EF gold > 500"),
        Query::formula(&program, "EF stuck"),
        Query::ltl(&program, "G gold >= 0"),
        Query::ltl(&program, "G !stuck"),
    ];
    let observed = Observation::new(&program, &["gold > 0"]).unwrap().explore(&within(100)).unwrap_err();
    for undecided in
        queries.map(|query| query.unwrap().answer(&within(100)).unwrap_err()).into_iter().chain([observed])
    {
        assert_eq!((undecided.limit, &*undecided.growing[0].path), (Limit::States, "gold"));
    }
}

#[test]
fn what_a_beginning_decides_needs_no_end() {
    let program = compile(ENDLESS);
    let cases = [
        (Query::formula(&program, "AG gold < 10"), false, 10),
        (Query::formula(&program, "EF gold == 30000"), true, 30_000),
        (Query::ltl(&program, "G gold < 10"), false, 10),
    ];
    for (query, holds, steps) in cases {
        let answer = query.unwrap().answer(&search()).unwrap();
        assert_eq!(
            (answer.holds, answer.is_complete, answer.play.unwrap().trace.steps()),
            (holds, false, steps)
        );
    }
}

#[test]
fn long_chains_overflow_no_stack() {
    let timer = |length: u32| format!("pool time at {length}  auto drain tick  time --> tick");
    assert!(Query::ltl(&compile(&timer(30_000)), "FG time == 0").unwrap().answer(&search()).unwrap().holds);
    let (old, new) = (behaviour(&timer(30_000), "time > 0"), behaviour(&timer(30_001), "time > 0"));
    let difference =
        |relation| Comparison::new(&old, &new, relation).unwrap().difference.map(|it| it.seen.len());
    assert_eq!([Relation::WeakBisimulation, Relation::Bisimulation].map(difference), [None, Some(30_000)]);
    assert_eq!(old.view().unwrap().stages.len(), 2);
}

#[test]
fn a_long_wait_with_another_reward_at_each_step_is_compared_in_little_memory() {
    let search = Search { limits: Limits { memory: 32 << 20, ..Limits::default() }, ..search() };
    let [old, same, new] = ["time", "time * 1", "time + (time == 7)"].map(|reward| {
        let model = format!(
            "pool time at 5000  auto drain tick  time --> tick
             pool gold  user source cash  cash -{reward}-> gold  end paid : gold \"\""
        );
        Observation::new(&compile(&model), &["gold"]).unwrap().explore(&search).unwrap()
    });
    let compare = |new| Comparison::new(&old, new, Relation::WeakBisimulation).unwrap();
    assert!(compare(&same).holds);
    assert_eq!(compare(&new).difference.unwrap().seen, ["cash, giving gold = 7"]);
    assert_eq!(old.view().unwrap().stages.len(), 5001);
}
