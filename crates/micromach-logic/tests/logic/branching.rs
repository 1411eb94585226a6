//! The mu-calculus and CTL, against sets of states iterated to their fixpoints.

use std::cell::Cell;

use micromach_explore::{Limits, Search};
use micromach_logic::{Answer, Query};
use proptest::prelude::*;

use crate::machine::{Machine, States, machines, settle};
use crate::{compile, for_all, lose_at_random, search};

/// Each action formula, and whether it holds of `wait`, `a` and `b`.
const ACTIONS: [(&str, [bool; 3]); 7] = [
    ("true", [true; 3]),
    ("wait", [true, false, false]),
    ("a", [false, true, false]),
    ("!a", [true, false, true]),
    ("a || b", [false, true, true]),
    ("!wait && !(a)", [false, false, true]),
    ("b -> false", [true, true, false]),
];
pub const ATOMS: [&str; 7] = ["p", "q", "s > 2", "over", "final", "stuck", "true"];

pub fn atom(machine: &Machine, name: &str, state: usize) -> bool {
    match name {
        "p" => machine.0[state].p,
        "q" => machine.0[state].q,
        "s > 2" => state > 1,
        "over" | "final" => machine.0[state].is_final,
        "stuck" => machine.is_stuck(state),
        _ => true,
    }
}

#[derive(Clone, Debug)]
enum Formula {
    Atom(&'static str),
    /// The variable of one of the fixpoints around it, negated again if it lies under a negation.
    Variable(usize),
    Prefix(&'static str, Box<Formula>),
    Infix(&'static str, Box<Formula>, Box<Formula>),
    Modal(bool, usize, Box<Formula>),
}

fn formulas() -> impl Strategy<Value = Formula> {
    let leaf = prop_oneof![
        prop::sample::select(&ATOMS[..]).prop_map(Formula::Atom),
        (0..6_usize).prop_map(Formula::Variable)
    ];
    let any_formula = leaf.prop_recursive(6, 24, 2, |inner| {
        let (inner, pick) =
            (inner.prop_map(Box::new), |signs: &'static [&'static str]| prop::sample::select(signs));
        let prefixes = pick(&["!", "EX", "AX", "EF", "AF", "EG", "AG", "mu", "nu", "mu", "nu"]);
        let infixes = pick(&["&&", "||", "&&", "||", "->", "E", "A"]);
        prop_oneof![
            (prefixes, inner.clone()).prop_map(|(sign, body)| Formula::Prefix(sign, body)),
            (infixes, inner.clone(), inner.clone())
                .prop_map(|(sign, left, right)| Formula::Infix(sign, left, right)),
            (any::<bool>(), 0..ACTIONS.len(), inner)
                .prop_map(|(every, action, body)| Formula::Modal(every, action, body)),
        ]
    });
    // Fixpoints around the whole make alternation common.
    let binders = prop::collection::vec(prop::sample::select(&["mu", "nu"][..]), 0..4);
    (any_formula, binders).prop_map(|(body, binders)| {
        binders.iter().fold(body, |body, sign| Formula::Prefix(sign, body.into()))
    })
}

/// The text of a formula and the states in which it holds. Each binder is its value and whether it is negated.
fn judge(
    formula: &Formula,
    machine: &Machine,
    negated: bool,
    binders: &[(States, bool)],
) -> (String, States) {
    let part = |formula, flips: bool| judge(formula, machine, negated != flips, binders);
    let others = |states: &States| &machine.all() - states;
    let next = |every: bool, allowed: [bool; 3], states: &States| {
        machine.those(|state| {
            let mut edges = machine.edges(state).into_iter().filter(|&(action, _)| allowed[action]);
            if every {
                edges.all(|(_, to)| states.contains(&to))
            } else {
                edges.any(|(_, to)| states.contains(&to))
            }
        })
    };
    let until = |every, hold: &States, goal: &States| {
        settle(States::new(), |so_far| goal | &(hold & &next(every, [true; 3], so_far)))
    };
    match formula {
        Formula::Atom(name) => (name.to_string(), machine.those(|state| atom(machine, name, state))),
        Formula::Variable(_) if binders.is_empty() => part(&Formula::Atom("p"), false),
        Formula::Variable(choice) => match (choice % binders.len(), &binders[choice % binders.len()]) {
            (depth, (value, sign)) if *sign == negated => (format!("Z{depth}"), value.clone()),
            (depth, (value, _)) => (format!("!Z{depth}"), others(value)),
        },
        Formula::Prefix(sign @ ("mu" | "nu"), body) => {
            let with = |value: &States| {
                judge(body, machine, negated, &[binders, &[(value.clone(), negated)]].concat())
            };
            let value =
                settle(if *sign == "mu" { States::new() } else { machine.all() }, |value| with(value).1);
            (format!("({sign} Z{}. {})", binders.len(), with(&value).0), value)
        }
        Formula::Prefix(sign, body) => {
            let ((text, body), every) = (part(body, *sign == "!"), sign.starts_with('A'));
            let value = match &sign[1..] {
                "" => others(&body),
                "X" => next(every, [true; 3], &body),
                "F" => until(every, &machine.all(), &body),
                _ => others(&until(!every, &machine.all(), &others(&body))),
            };
            (format!("{sign} {text}"), value)
        }
        Formula::Infix(sign, left, right) => {
            let ((first, left), (second, right)) = (part(left, *sign == "->"), part(right, false));
            let value = match *sign {
                "&&" => &left & &right,
                "||" => &left | &right,
                "->" => &others(&left) | &right,
                _ => return (format!("{sign}[{first} U {second}]"), until(*sign == "A", &left, &right)),
            };
            (format!("({first} {sign} {second})"), value)
        }
        Formula::Modal(every, action, body) => {
            let ((text, body), (action, allowed)) = (part(body, false), ACTIONS[*action]);
            (
                if *every { format!("[{action}] {text}") } else { format!("<{action}> {text}") },
                next(*every, allowed, &body),
            )
        }
    }
}

fn ask(machine: &Machine, text: &str) -> Answer {
    Query::formula(&compile(&machine.model()), text).unwrap().answer(&search()).unwrap()
}

#[test]
fn verdicts_agree_plays_are_real_and_the_program_wins() {
    let verdicts = [Cell::new(0), Cell::new(0)];
    for_all(6, (machines(7), formulas(), any::<u64>()), |(machine, formula, seed)| {
        let (text, states) = judge(&formula, &machine, false, &[]);
        let answer = ask(&machine, &text);
        assert_eq!(answer.holds, states.contains(&0), "{text}");
        answer.play.iter().for_each(|play| drop(machine.follow(play)));
        lose_at_random(&mut *answer.game().unwrap(), seed);
        verdicts[usize::from(answer.holds)].update(|count| count + 1);
    });
    assert!(verdicts.iter().all(|count| count.get() > 300), "{verdicts:?}");
}

#[test]
fn a_verdict_on_part_of_the_graph_is_that_on_the_whole() {
    let early = Cell::new(0);
    for_all(3, (machines(7), formulas(), 1..5_u64, any::<u64>()), |(machine, formula, states, seed)| {
        let (text, truth) = judge(&formula, &machine, false, &[]);
        let search = Search { limits: Limits { states, ..Limits::default() }, ..search() };
        if let Ok(answer) = Query::formula(&compile(&machine.model()), &text).unwrap().answer(&search) {
            assert_eq!(answer.holds, truth.contains(&0), "{text}");
            lose_at_random(&mut *answer.game().unwrap(), seed);
            early.update(|count| count + u32::from(!answer.is_complete));
        }
    });
    assert!(early.get() > 50, "{early:?}");
}

#[test]
fn plays_show_what_they_should_and_are_shortest() {
    for_all(1, machines(8), |machine| {
        let p = |state: &usize| machine.0[*state].p;
        let widen = |near: &States| {
            Some(near.iter().flat_map(|&state| machine.edges(state)).map(|(_, to)| to).collect())
        };
        let distance =
            std::iter::successors(Some(States::from([0])), widen).take(9).position(|near| near.iter().any(p));
        for text in ["EF p", "AG !p"] {
            let states = ask(&machine, text).play.map(|play| machine.follow(&play).1);
            assert_eq!(states.as_ref().map(|states| states.len() - 1), distance);
            assert!(states.is_none_or(|states| states.last().is_some_and(p)));
        }
        for (text, shown_if) in [("EG !p", true), ("AF p", false)] {
            let answer = ask(&machine, text);
            assert_eq!(answer.play.is_some(), answer.holds == shown_if);
            assert!(
                answer
                    .play
                    .is_none_or(|play| play.loops_to.is_some() && !machine.follow(&play).1.iter().any(p))
            );
        }
    });
}
