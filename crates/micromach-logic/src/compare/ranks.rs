//! The evidence for the relations that match step by step: in how many moves each two classes come apart.

use std::collections::VecDeque;

use micromach_explore::Limit;

use super::joint::Joint;
use crate::graph::{Budget, Edge, Label, Lts, Numbering, Partition, State, number};

/// The rank of two classes that never come apart.
pub const RELATED: u32 = u32::MAX;

#[derive(Debug)]
pub struct Ranks {
    /// The moves with which a class can answer.
    answers: Lts,
    table: Table,
}

#[derive(Debug)]
enum Table {
    /// The versions start in one class, and can keep so.
    SameClass,
    Bisimulation(Partition),
    /// The pairs that matter, and their ranks.
    Simulation(Numbering<[State; 2]>, Vec<u32>),
}

impl Ranks {
    pub fn new(joint: &Joint<'_>) -> Result<Self, Limit> {
        let (reduced, budget, firsts) = (&joint.reduced, joint.budget(), joint.first_classes());
        if firsts[0] == firsts[1] {
            return Ok(Self { answers: Lts::default(), table: Table::SameClass });
        }
        let answers = if joint.relation.is_weak() { reduced.saturated(budget)? } else { reduced.lts.clone() };
        let table = match joint.relation.leaders() {
            [_] => simulate(&reduced.lts, &answers, firsts, budget)?,
            _ => Table::Bisimulation(Partition::strong(&answers, budget)?),
        };
        Ok(Self { answers, table })
    }

    /// The rank of a class of OLD and one of NEW, if the verdict has needed it.
    pub fn of(&self, classes @ [old, new]: [State; 2]) -> Option<u32> {
        match &self.table {
            _ if old == new => Some(RELATED),
            Table::SameClass => None,
            Table::Bisimulation(partition) => Some(partition.round_apart(old, new).unwrap_or(RELATED)),
            Table::Simulation(pairs, ranks) => Some(ranks[pairs.get_index_of(&classes)?]),
        }
    }

    /// The classes in which a class can answer a label. Only for versions that are not related.
    pub fn answers(&self, class: State, label: Label) -> impl Iterator<Item = State> {
        self.answers.targets(class, label)
    }
}

/// Follows every attack and answer from the first pair, and then works back from the attacks that have no answer.
fn simulate(attacks: &Lts, answers: &Lts, first: [State; 2], budget: Budget) -> Result<Table, Limit> {
    /// An attack on a pair, and how many of its answers are not yet known to lose.
    struct Attack {
        pair: u32,
        answers_left: u32,
    }
    let (mut pairs, mut ranks) = (Numbering::from_iter([first]), Vec::new());
    let (mut open_attacks, mut answered, mut lost) = (Vec::new(), Vec::new(), VecDeque::new());
    while let Some(&[old, new]) = pairs.get_index(ranks.len()) {
        let (pair, answers_to) = (ranks.len() as u32, |edge: &Edge| answers.targets(new, edge.label));
        if attacks.edges(old).iter().any(|edge| answers_to(edge).next().is_none()) {
            ranks.push(1);
            lost.push_back(pair);
            continue;
        }
        ranks.push(RELATED);
        for edge in
            attacks.edges(old).iter().filter(|edge| answers_to(edge).all(|answer| answer != edge.target))
        {
            let attack = Edge { label: 0, target: open_attacks.len() as u32 };
            answered
                .extend(answers_to(edge).map(|answer| (number(&mut pairs, [edge.target, answer]), attack)));
            open_attacks.push(Attack { pair, answers_left: answers_to(edge).count() as u32 });
            budget.admit(64 * pairs.len() + 16 * open_attacks.len() + 32 * answered.len())?;
        }
    }
    let answered = Lts::gather(pairs.len(), answered.iter().copied());
    while let Some(pair) = lost.pop_front() {
        for edge in answered.edges(pair) {
            let attack = &mut open_attacks[edge.target as usize];
            attack.answers_left -= 1;
            if attack.answers_left == 0 && ranks[attack.pair as usize] == RELATED {
                ranks[attack.pair as usize] = ranks[pair as usize] + 1;
                lost.push_back(attack.pair);
            }
        }
    }
    Ok(Table::Simulation(pairs, ranks))
}
