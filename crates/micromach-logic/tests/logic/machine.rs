//! Random graphs, each written as a model whose graph it is. The naive checkers work on the graph
//! itself, so they share nothing with the product.

use std::collections::BTreeSet;

use micromach_explore::Deed;
use micromach_logic::Play;
use proptest::collection::vec;
use proptest::prelude::*;

pub const ACTIONS: [&str; 3] = ["wait", "a", "b"];
pub const WAIT: usize = 0;

pub type States = BTreeSet<usize>;

#[derive(Clone, Debug)]
pub struct Place {
    pub p: bool,
    pub q: bool,
    pub is_final: bool,
    /// For each action, where it may lead. Waiting always leads somewhere.
    pub targets: [Vec<usize>; 3],
}

/// Play starts in place 0.
#[derive(Clone, Debug)]
pub struct Machine(pub Vec<Place>);

pub fn machines(most: usize) -> impl Strategy<Value = Machine> {
    (1..=most).prop_flat_map(|count| {
        let rarely = move || prop_oneof![Just(Vec::new()), vec(0..count, 0..3)];
        let waits = prop_oneof![2 => vec(0..count, 1), 1 => vec(0..count, 2)];
        let place = (any::<[bool; 2]>(), prop::bool::weighted(0.06), waits, rarely(), rarely());
        let place =
            place.prop_map(|([p, q], is_final, wait, a, b)| Place { p, q, is_final, targets: [wait, a, b] });
        vec(place, count).prop_map(Machine)
    })
}

impl Machine {
    pub fn all(&self) -> States {
        (0..self.0.len()).collect()
    }

    pub fn those(&self, test: impl Fn(usize) -> bool) -> States {
        (0..self.0.len()).filter(|&state| test(state)).collect()
    }

    /// Each action and where it leads.
    pub fn edges(&self, state: usize) -> Vec<(usize, usize)> {
        let Place { is_final, targets, .. } = &self.0[state];
        let edges =
            targets.iter().enumerate().flat_map(|(action, to)| to.iter().map(move |&to| (action, to)));
        if *is_final { vec![(WAIT, state)] } else { edges.collect() }
    }

    pub fn is_stuck(&self, state: usize) -> bool {
        !self.0[state].is_final && self.edges(state).iter().all(|&(_, to)| to == state)
    }

    /// The pool `s` holds the place's number plus 1. Each step empties it, and one source fills it again.
    pub fn model(&self) -> String {
        let test = |holds: &dyn Fn(&Place) -> bool| {
            let places = self.0.iter().zip(1..).filter(|(place, _)| holds(place));
            places.fold("false".to_owned(), |text, (_, number)| format!("{text} || s == {number}"))
        };
        let rate = |action: usize| {
            self.0.iter().zip(1..).fold("0".to_owned(), |otherwise, (place, number)| {
                let targets = place.targets[action].iter().map(|target| (target + 1).to_string());
                let drawn = targets.reduce(|others, target| format!("if(chance(0.5), {target}, {others})"));
                drawn.map_or(otherwise.clone(), |drawn| format!("if(s == {number}, {drawn}, {otherwise})"))
            })
        };
        let mut text = format!(
            "pool s at 1  auto drain empty  s -all-> empty
             auto source idle  s .(!active a && !active b).> idle  idle -{}-> s
             let p = {}  let q = {}  end over : {} \"\"\n",
            rate(WAIT),
            test(&|place| place.p),
            test(&|place| place.q),
            test(&|place| place.is_final)
        );
        for (action, name) in ACTIONS.iter().enumerate().skip(1) {
            let can = test(&|place| !place.targets[action].is_empty());
            text += &format!("user source {name}  s .({can}).> {name}  {name} -{}-> s\n", rate(action));
        }
        text
    }

    /// The actions and the states of a play, which must be one of this machine's, and must close its loop.
    pub fn follow(&self, play: &Play) -> (Vec<usize>, Vec<usize>) {
        let (mut actions, mut states) = (Vec::new(), vec![0]);
        for transition in &play.trace.transitions {
            let Deed::Step(nodes) = &transition.deed else { panic!("only steps were allowed") };
            let action = nodes.first().map_or(WAIT, |node| ACTIONS.iter().position(|it| it == node).unwrap());
            let (here, filling) =
                (states[states.len() - 1], transition.moves.iter().find(|it| it.target == "s"));
            let next = filling.map_or(here, |filling| filling.amount.to_f64() as usize - 1);
            assert!(self.edges(here).contains(&(action, next)), "{}", play.trace);
            actions.push(action);
            states.push(next);
        }
        assert!(
            play.loops_to.is_none_or(|index| index < actions.len() && states.last() == states.get(index))
        );
        (actions, states)
    }
}

/// Applies `step` from `start` until nothing changes.
pub fn settle<T: PartialEq>(mut value: T, step: impl Fn(&T) -> T) -> T {
    loop {
        match step(&value) {
            next if next == value => return value,
            next => value = next,
        }
    }
}
