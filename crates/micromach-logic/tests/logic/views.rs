//! A view has the model's series of values, and no smaller one does.

use std::collections::BTreeSet;

use micromach_logic::{Stage, View};

use crate::machine::{ACTIONS, Machine, States, machines, settle};
use crate::{behaviour, for_all};

fn value(machine: &Machine, state: usize) -> u8 {
    u8::from(machine.0[state].p) + u8::from(machine.0[state].q)
}

fn next_with(machine: &Machine, states: &States, wanted: u8) -> States {
    let targets = states.iter().flat_map(|&state| machine.edges(state)).map(|(_, to)| to);
    targets.filter(|&to| value(machine, to) == wanted).collect()
}

/// Walks the view and the machine side by side, and gives each change with an action that makes it.
fn walk(view: &View, machine: &Machine) -> BTreeSet<(usize, usize, String)> {
    let (mut open, mut seen, mut changes) = (vec![(0, States::from([0]))], BTreeSet::new(), BTreeSet::new());
    while let Some((stage, entered)) = open.pop() {
        let here = value(machine, *entered.first().unwrap());
        let states = settle(entered, |states| states | &next_with(machine, states, here));
        let playing = machine.those(|state| states.contains(&state) && !machine.0[state].is_final);
        let staying = settle(playing.clone(), |states| states & &next_with(machine, states, here));
        let ends = Vec::from_iter((playing != states).then(|| "over".to_owned()));
        assert_eq!(
            view.stages[stage],
            Stage { values: vec![format!("p + q = {here}")], ends, can_stay: !staying.is_empty() }
        );
        if !seen.insert((stage, states.clone())) {
            continue;
        }
        for (action, to) in states.iter().flat_map(|&state| machine.edges(state)) {
            let there = value(machine, to);
            if there != here {
                let mut leaving = view.changes.iter().filter(|change| change.from == stage);
                let next = leaving
                    .find(|change| view.stages[change.to].values[0].ends_with(&there.to_string()))
                    .unwrap()
                    .to;
                changes.insert((stage, next, ACTIONS[action].to_owned()));
                open.push((next, next_with(machine, &states, there)));
            }
        }
    }
    changes
}

/// The pairs of stages with the same future.
fn twins(view: &View) -> BTreeSet<(usize, usize)> {
    let stages = 0..view.stages.len();
    let pairs = stages.clone().flat_map(|first| stages.clone().map(move |second| (first, second)));
    let next =
        |stage: usize| view.changes.iter().filter(move |change| change.from == stage).map(|change| change.to);
    settle(
        pairs.filter(|&(first, second)| view.stages[first] == view.stages[second]).collect(),
        |pairs: &BTreeSet<_>| {
            let covers = |first, second| next(first).all(|a| next(second).any(|b| pairs.contains(&(a, b))));
            pairs
                .iter()
                .copied()
                .filter(|&(first, second)| covers(first, second) && covers(second, first))
                .collect()
        },
    )
}

#[test]
fn a_view_is_exact_and_minimal() {
    for_all(2, machines(8), |machine| {
        let view = behaviour(&machine.model(), "p + q").view().unwrap();
        let drawn = view
            .changes
            .iter()
            .flat_map(|it| it.actions.iter().map(|action| (it.from, it.to, action.clone())));
        assert_eq!(walk(&view, &machine), drawn.collect());
        assert_eq!(twins(&view).len(), view.stages.len());
    });
}
