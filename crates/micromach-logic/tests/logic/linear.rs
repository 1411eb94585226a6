//! LTL, against its definition on plays that end in a loop.

use std::cell::Cell;

use micromach_explore::{Limits, Search};
use micromach_logic::Query;
use proptest::prelude::*;
use proptest::sample::select;

use crate::branching::{ATOMS, atom};
use crate::machine::{Machine, States, machines};
use crate::{compile, for_all, search};

/// A formula that holds is tried on all plays with so many states before they repeat.
const LONGEST: usize = 6;

#[derive(Clone, Debug)]
pub enum Formula {
    Atom(&'static str),
    Prefix(&'static str, Box<Formula>),
    Infix(&'static str, Box<Formula>, Box<Formula>),
}

pub fn formulas(atoms: &'static [&str], prefixes: &'static [&str]) -> impl Strategy<Value = Formula> {
    select(atoms).prop_map(Formula::Atom).prop_recursive(5, 12, 2, move |inner| {
        let inner = inner.prop_map(Box::new);
        prop_oneof![
            3 => (select(prefixes), inner.clone()).prop_map(|(sign, body)| Formula::Prefix(sign, body)),
            2 => (select(&["&&", "||", "->", "U"][..]), inner.clone(), inner)
                .prop_map(|(sign, left, right)| Formula::Infix(sign, left, right)),
        ]
    })
}

impl Formula {
    pub fn text(&self) -> String {
        match self {
            Self::Atom(name) => name.to_string(),
            Self::Prefix(sign, body) => format!("{sign} {}", body.text()),
            Self::Infix(sign, left, right) => format!("({} {sign} {})", left.text(), right.text()),
        }
    }

    /// Whether it holds from each place on, of a play that goes from its last state back to the one at `back`.
    fn truths(&self, machine: &Machine, play: &[usize], back: usize) -> Vec<bool> {
        let from = |place: usize| (place..play.len()).chain(back..play.len());
        let (first, second) = match self {
            Self::Atom(name) => return play.iter().map(|&state| atom(machine, name, state)).collect(),
            Self::Prefix(_, body) => (body.truths(machine, play, back), Vec::new()),
            Self::Infix(_, left, right) => {
                (left.truths(machine, play, back), right.truths(machine, play, back))
            }
        };
        let (Self::Atom(sign) | Self::Prefix(sign, _) | Self::Infix(sign, ..)) = self;
        let at = |place: usize| match *sign {
            "!" => !first[place],
            "X" => first[from(place).nth(1).unwrap()],
            "F" => from(place).any(|later| first[later]),
            "G" => from(place).all(|later| first[later]),
            "&&" => first[place] && second[place],
            "||" => first[place] || second[place],
            "->" => !first[place] || second[place],
            _ => from(place).find(|&later| second[later] || !first[later]).is_some_and(|later| second[later]),
        };
        (0..play.len()).map(at).collect()
    }

    fn holds_on_all_that_start_so(&self, machine: &Machine, play: &[usize]) -> bool {
        let next: States = machine.edges(play[play.len() - 1]).into_iter().map(|(_, to)| to).collect();
        let mut loops = (0..play.len()).filter(|&back| next.contains(&play[back]));
        let longer = |&state: &usize| self.holds_on_all_that_start_so(machine, &[play, &[state]].concat());
        loops.all(|back| self.truths(machine, play, back)[0])
            && (play.len() == LONGEST || next.iter().all(longer))
    }
}

const PREFIXES: [&str; 6] = ["!", "X", "F", "G", "F", "G"];

#[test]
fn counter_examples_refute_and_no_short_play_refutes_what_holds() {
    let verdicts = [Cell::new(0), Cell::new(0)];
    for_all(4, (machines(5), formulas(&ATOMS, &PREFIXES)), |(machine, formula)| {
        let answer =
            Query::ltl(&compile(&machine.model()), &formula.text()).unwrap().answer(&search()).unwrap();
        assert_eq!(answer.holds, answer.play.is_none());
        match answer.play {
            None => assert!(formula.holds_on_all_that_start_so(&machine, &[0]), "{}", formula.text()),
            Some(play) => {
                let (actions, states) = machine.follow(&play);
                let truths = formula.truths(&machine, &states[..actions.len()], play.loops_to.unwrap());
                assert!(!truths[0], "{}", formula.text());
            }
        }
        verdicts[usize::from(answer.holds)].update(|count| count + 1);
    });
    assert!(verdicts.iter().all(|count| count.get() > 200), "{verdicts:?}");
}

#[test]
fn a_verdict_on_part_of_the_graph_is_that_on_the_whole() {
    let early = Cell::new(0);
    for_all(2, (machines(7), formulas(&ATOMS, &PREFIXES), 2..5_u64), |(machine, formula, states)| {
        let query = Query::ltl(&compile(&machine.model()), &formula.text()).unwrap();
        if let Ok(answer) =
            query.answer(&Search { limits: Limits { states, ..Limits::default() }, ..search() })
        {
            assert_eq!(answer.holds, query.answer(&search()).unwrap().holds, "{}", formula.text());
            early.update(|count| count + u32::from(!answer.is_complete));
        }
    });
    assert!(early.get() > 10, "{early:?}");
}

#[test]
fn a_loop_meets_every_promise() {
    let program = compile("pool x max 3  user source up  user drain down  up --> x  x --> down");
    let answer = Query::ltl(&program, "!(GF x == 0 && GF x == 3)").unwrap().answer(&search()).unwrap();
    let play = answer.play.unwrap();
    assert_eq!((play.trace.steps(), play.loops_to), (6, Some(0)));
}
