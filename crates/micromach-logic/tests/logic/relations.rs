//! The eight relations, against their definitions on the graphs as they are.

use std::cell::RefCell;
use std::collections::BTreeSet;

use micromach_logic::Relation::{self, *};
use micromach_logic::{Comparison, Difference, Version};
use proptest::prelude::*;
use proptest::sample::Index;

use crate::machine::{Machine, Place, States, WAIT, machines, settle};
use crate::{behaviour, for_all, lose_at_random};

/// An action and the new value of `p`, unless it is silent.
type Label = Option<(usize, bool)>;

const VISIBLE: [Label; 6] =
    [Some((0, false)), Some((0, true)), Some((1, false)), Some((1, true)), Some((2, false)), Some((2, true))];

const IMPLICATIONS: [(Relation, Relation); 10] = [
    (Bisimulation, WeakBisimulation),
    (Bisimulation, Simulation),
    (Simulation, WeakSimulation),
    (WeakBisimulation, WeakSimulation),
    (WeakBisimulation, Testing),
    (WeakSimulation, TracePreorder),
    (Testing, Trace),
    (Testing, TestingPreorder),
    (TestingPreorder, TracePreorder),
    (Trace, TracePreorder),
];

fn label(machine: &Machine, from: usize, (action, to): (usize, usize)) -> Label {
    (action != WAIT || machine.0[from].p != machine.0[to].p).then_some((action, machine.0[to].p))
}

fn after(machine: &Machine, states: &States, wanted: Label, weak: bool) -> States {
    let step = |states: &States, wanted: Label| -> States {
        let edges =
            states.iter().flat_map(|&from| machine.edges(from).into_iter().map(move |edge| (from, edge)));
        edges.filter(|&(from, edge)| label(machine, from, edge) == wanted).map(|(_, (_, to))| to).collect()
    };
    let close = |states: States| settle(states, |states| states | &step(states, None));
    match wanted {
        _ if !weak => step(states, wanted),
        None => close(states.clone()),
        _ => close(step(&close(states.clone()), wanted)),
    }
}

fn is_weak(relation: Relation) -> bool {
    !matches!(relation, Bisimulation | Simulation)
}

/// Whether the first states are in the greatest relation in which each step is matched.
fn match_stepwise(machines: [&Machine; 2], relation: Relation) -> bool {
    let all: BTreeSet<_> = machines[0]
        .all()
        .iter()
        .flat_map(|&old| machines[1].all().into_iter().map(move |new| [old, new]))
        .collect();
    let greatest = settle(all, |pairs| {
        let leads = |pair: [usize; 2], &leader: &Version| {
            let (this, other) = (leader as usize, !leader as usize);
            machines[this].edges(pair[this]).into_iter().all(|edge| {
                let label = label(machines[this], pair[this], edge);
                let answers = after(machines[other], &States::from([pair[other]]), label, is_weak(relation));
                answers.iter().any(|&answer| {
                    pairs.contains(&if this == 0 { [edge.1, answer] } else { [answer, edge.1] })
                })
            })
        };
        pairs
            .iter()
            .copied()
            .filter(|&pair| relation.leaders().iter().all(|leader| leads(pair, leader)))
            .collect()
    });
    greatest.contains(&[0, 0])
}

/// Each set of visible labels, as bits, that one of these states can do nothing of.
fn refusals(machine: &Machine, states: &States) -> BTreeSet<u32> {
    let offers = |&state: &usize| {
        let can = |label| !after(machine, &States::from([state]), label, true).is_empty();
        VISIBLE.iter().fold(0, |bits, &label| bits << 1 | u32::from(can(label)))
    };
    states
        .iter()
        .map(offers)
        .flat_map(|offers| (0..64).filter(move |refused| refused & offers == 0))
        .collect()
}

/// The length of the shortest play that only a leader has. A refusal that only it has counts as a step.
fn shortest_difference(machines: [&Machine; 2], relation: Relation, with_refusals: bool) -> Option<usize> {
    let weak = is_weak(relation);
    let first =
        machines.map(|machine| if weak { after(machine, &[0].into(), None, true) } else { [0].into() });
    let (mut level, mut seen, mut length) = (vec![first], BTreeSet::new(), 1);
    while !level.is_empty() {
        for sets in std::mem::take(&mut level) {
            let labels = VISIBLE.into_iter().chain((!weak).then_some(None));
            let next: Vec<_> =
                labels.map(|label| [0, 1].map(|it| after(machines[it], &sets[it], label, weak))).collect();
            for (this, other) in relation.leaders().iter().map(|&leader| (leader as usize, !leader as usize))
            {
                let refused = |it: usize| refusals(machines[it], &sets[it]);
                if next.iter().any(|sets| !sets[this].is_empty() && sets[other].is_empty())
                    || (with_refusals && !refused(this).is_subset(&refused(other)))
                {
                    return Some(length);
                }
            }
            level.extend(
                next.into_iter()
                    .filter(|sets| sets.iter().all(|set| !set.is_empty()) && seen.insert(sets.clone())),
            );
        }
        length += 1;
    }
    None
}

/// Checks that a play is its version's and tells the versions apart, and gives its length.
fn length_of(difference: &Difference, machines: [&Machine; 2], relation: Relation) -> usize {
    let (this, other) = (machines[difference.version as usize], machines[!difference.version as usize]);
    let ((actions, states), weak) = (this.follow(&difference.play), is_weak(relation));
    let labels =
        actions.iter().zip(states.windows(2)).map(|(&action, step)| label(this, step[0], (action, step[1])));
    let labels: Vec<_> = labels.filter(|label| !weak || label.is_some()).collect();
    assert_eq!(labels.len(), difference.seen.len());
    let mut others =
        labels.iter().fold(States::from([0]), |states, &label| after(other, &states, label, weak));
    if others.is_empty() {
        return labels.len();
    }
    if weak {
        others = after(other, &others, None, true);
        assert!(!refusals(this, &[states[actions.len()]].into()).is_subset(&refusals(other, &others)));
    }
    labels.len() + 1
}

/// Edits that often keep some relations and break others.
fn edit(mut machine: Machine, (kind, place, action, choice): (u8, Index, usize, Index)) -> Machine {
    let (count, state) = (machine.0.len(), place.index(machine.0.len()));
    let targets = &mut machine.0[state].targets[action];
    let Some(&old) = targets.get(choice.index(targets.len().max(1))).filter(|_| kind > 0) else {
        targets.push(choice.index(count));
        return machine;
    };
    if kind >= 9 {
        // The choice between `a` and `b` is now made a step earlier, by luck.
        targets.retain(|&target| target != old);
        targets.extend([count, count + 1]);
        for lost in [1, 2] {
            let mut half = machine.0[old].clone();
            half.targets[lost].clear();
            machine.0.push(half);
        }
        return machine;
    }
    // The edge now leads to a new place, or to both: a copy, a pause, or a copy that can do less.
    if kind % 2 == 0 {
        targets.retain(|&target| target != old);
    }
    targets.push(count);
    let mut new = machine.0[old].clone();
    match kind {
        1 | 2 => {}
        3 | 4 => new = Place { is_final: false, targets: [vec![old], Vec::new(), Vec::new()], ..new },
        5 | 6 => new.targets[1].clear(),
        _ => new.targets.iter_mut().for_each(|targets| targets.truncate(1)),
    }
    machine.0.push(new);
    machine
}

fn pairs() -> impl Strategy<Value = [Machine; 2]> {
    let edits = || prop::collection::vec((0..11_u8, any::<Index>(), 0..3_usize, any::<Index>()), 0..3);
    (machines(5), edits(), edits())
        .prop_map(|(machine, old, new)| [old, new].map(|edits| edits.into_iter().fold(machine.clone(), edit)))
}

#[test]
fn verdicts_agree_and_imply_one_another_and_the_program_wins() {
    let strict = RefCell::new(BTreeSet::new());
    for_all(3, (pairs(), any::<u64>()), |([old, new], seed)| {
        let (machines, mut holding) = ([&old, &new], Vec::new());
        let behaviours = machines.map(|machine| behaviour(&machine.model(), "p"));
        for relation in Relation::ALL {
            let shortest =
                shortest_difference(machines, relation, matches!(relation, Testing | TestingPreorder));
            let expected = match relation {
                Trace | TracePreorder | Testing | TestingPreorder => shortest.is_none(),
                _ => match_stepwise(machines, relation),
            };
            let comparison = Comparison::new(&behaviours[0], &behaviours[1], relation).unwrap();
            assert_eq!(comparison.holds, expected, "{relation:?}");
            let length =
                comparison.difference.as_ref().map(|difference| length_of(difference, machines, relation));
            assert!(
                length == shortest
                    || (shortest.is_none() && matches!(relation, Bisimulation | WeakBisimulation))
            );
            lose_at_random(&mut *comparison.game().unwrap(), seed);
            holding.extend(comparison.holds.then_some(relation));
        }
        for (index, (stronger, weaker)) in IMPLICATIONS.iter().enumerate() {
            assert!(
                !holding.contains(stronger) || holding.contains(weaker),
                "{stronger:?} without {weaker:?}"
            );
            strict
                .borrow_mut()
                .extend((holding.contains(weaker) && !holding.contains(stronger)).then_some(index));
        }
    });
    assert_eq!(
        strict.borrow().len(),
        IMPLICATIONS.len(),
        "the cases must tell all relations apart: {strict:?}"
    );
}

#[test]
fn other_first_values_are_a_difference() {
    let (old, new) = (behaviour("pool gold at 5", "gold"), behaviour("pool gold at 6", "gold"));
    for relation in Relation::ALL {
        let comparison = Comparison::new(&old, &new, relation).unwrap();
        lose_at_random(&mut *comparison.game().unwrap(), 0);
        assert_eq!(
            comparison.difference.unwrap().explanation,
            "OLD starts with gold = 5, and NEW with gold = 6."
        );
    }
}

#[test]
fn a_value_is_the_same_however_it_is_computed() {
    let (old, new) = (behaviour("let x = sqrt(9) / 2", "x"), behaviour("let x = 1.5", "x"));
    assert!(Comparison::new(&old, &new, Bisimulation).unwrap().holds);
}
