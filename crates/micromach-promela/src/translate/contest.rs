//! Tries every order of turns or flows, but only among those that compete, and only while they do.
//!
//! What is not short never becomes so within a phase, since demand falls as fast as supply. So
//! whoever has no part in a shortage can go last, in any order.

use std::collections::{BTreeMap, BTreeSet};

use micromach::tooling::graph::{FlowId, NodeId};

use super::step::Step;
use crate::promela::{Block, Int, Life};

/// Storing a state within a step costs memory, and not storing it lets the orders multiply.
pub const CHOICES_BETWEEN_MERGES: i64 = 4;

/// A turn, or one flow of an `any` turn.
pub struct Claimant {
    pub name: String,
    pub active: Int,
    pub flows: Vec<FlowId>,
    pub takes_all: bool,
}

/// What can run short.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Stake {
    Resources(NodeId),
    Room(NodeId),
}

/// Claimants that depend on each other's order, and on nobody else's.
#[derive(Default)]
struct Group {
    members: Vec<usize>,
    /// Each with its rivals.
    stakes: Vec<(Stake, Vec<usize>)>,
}

struct Member<'a> {
    claimant: &'a Claimant,
    /// Whether it has still to act.
    waits: Int,
    act: Block,
}

impl Step<'_> {
    /// Lets each active claimant `act` once.
    pub fn contest(
        &mut self,
        mut claimants: Vec<Claimant>,
        act: &dyn Fn(&mut Self, &Claimant) -> Block,
    ) -> Block {
        claimants.retain(|claimant| claimant.active.high() > 0 && !claimant.flows.is_empty());
        let mut code = Block::default();
        for group in self.groups(&claimants) {
            let flows = group.members.iter().flat_map(|&index| &claimants[index].flows);
            flows.for_each(|&flow| self.open_tallies(flow, &mut code));
            let mut members = BTreeMap::new();
            for index in group.members {
                let claimant = &claimants[index];
                let mut waits = claimant.active.clone();
                if !group.stakes.is_empty() {
                    waits = self.variables.declare(&format!("waits_{}", claimant.name), 0..=1, Life::Step);
                    code.set(&waits, claimant.active.and(&self.might_move(claimant)));
                }
                members.insert(index, Member { claimant, waits, act: act(self, claimant) });
            }
            code.append(self.act_while_short(&members, &group.stakes));
            members.into_values().for_each(|member| code.when(&member.waits, member.act));
        }
        code
    }

    /// Room can come back within a phase, but what can be taken cannot.
    fn might_move(&self, claimant: &Claimant) -> Int {
        let flows = claimant.flows.iter().map(|&flow| {
            (&self.passages[flow].rate, self.accounts[self.model.graph.flows[flow].origin].free.as_ref())
        });
        if claimant.takes_all {
            Int::all(flows.filter_map(|(rate, free)| Some(rate.at_most(free?))))
        } else {
            Int::any(flows.map(|(rate, free)| rate.and(free.unwrap_or(&1.into()))))
        }
    }

    /// Lets any rival for something that is short go next, until nothing is.
    fn act_while_short(
        &mut self,
        members: &BTreeMap<usize, Member<'_>>,
        stakes: &[(Stake, Vec<usize>)],
    ) -> Block {
        let (mut survey, mut shortages, mut concerns) =
            (Block::default(), Vec::new(), BTreeMap::<_, Vec<_>>::new());
        for (stake, rivals) in stakes {
            let mut is_short =
                self.is_short(*stake, &Vec::from_iter(rivals.iter().map(|index| &members[index])));
            // A lone stake is short whenever there is a choice at all.
            let mut concern = Int::from(1);
            if stakes.len() > 1 {
                concern = self.variables.declare("is_short", 0..=1, Life::Step);
                survey.set(&concern, std::mem::replace(&mut is_short, concern.clone()));
            }
            rivals.iter().for_each(|&index| concerns.entry(index).or_default().push(concern.clone()));
            shortages.push(is_short);
        }
        let option = |(index, concerns): (usize, Vec<Int>)| {
            let Member { waits, act, .. } = &members[&index];
            let mut go = act.clone();
            go.set(waits, 0);
            go.set(&self.choices, &self.choices + 1);
            (waits.and(&Int::any(concerns)), go)
        };
        let mut round = Block::of(|code| code.choose(concerns.into_iter().map(option).collect()));
        round.append(survey.clone());
        let merge = Block::of(|code| {
            code.set(&self.choices, 0);
            code.merge();
        });
        round.when(&self.choices.equals(CHOICES_BETWEEN_MERGES), merge);
        survey.as_long_as(Int::any(shortages), round);
        survey
    }

    fn is_short(&self, stake: Stake, rivals: &[&Member<'_>]) -> Int {
        let asks = |&&id: &&FlowId| {
            let flow = &self.model.graph.flows[id];
            stake == Stake::Resources(flow.origin) || stake == Stake::Room(flow.target)
        };
        let demand_of = |rival: &&Member<'_>| {
            let rates =
                rival.claimant.flows.iter().filter(asks).map(|&flow| self.passages[flow].rate.clone());
            &rival.waits * rates.sum::<Int>()
        };
        let demand: Int = rivals.iter().map(demand_of).sum();
        let is_too_much = match stake {
            // Once nothing is left, nobody gets any in any order.
            Stake::Resources(node) => {
                self.accounts[node].free.as_ref().map(|free| free.and(&demand.above(free)))
            }
            Stake::Room(node) => self.room(node).map(|room| demand.above(room)),
        };
        let waiting: Int = rivals.iter().map(|rival| rival.waits.clone()).sum();
        waiting.above(1).and(&is_too_much.expect("a stake is limited"))
    }

    /// In the order of their first members.
    fn groups(&self, claimants: &[Claimant]) -> Vec<Group> {
        let mut leaders: Vec<_> = (0..claimants.len()).collect();
        let rivals = self.rivals(claimants);
        for members in rivals.values() {
            let joined: BTreeSet<_> = members.iter().map(|&member| leaders[member]).collect();
            let first = *joined.first().expect("rivals are at least two");
            leaders.iter_mut().filter(|leader| joined.contains(leader)).for_each(|leader| *leader = first);
        }
        let mut groups = BTreeMap::<usize, Group>::new();
        leaders
            .iter()
            .enumerate()
            .for_each(|(member, &leader)| groups.entry(leader).or_default().members.push(member));
        for (stake, members) in rivals {
            groups.entry(leaders[members[0]]).or_default().stakes.push((stake, members));
        }
        groups.into_values().collect()
    }

    /// The claimants on each stake that has several. Making room is a part in its stake too.
    fn rivals(&self, claimants: &[Claimant]) -> BTreeMap<Stake, Vec<usize>> {
        let graph = &self.model.graph;
        let flows = claimants.iter().enumerate().flat_map(|(index, claimant)| {
            let moving = claimant.flows.iter().filter(|&&flow| self.passages[flow].rate.high() > 0);
            moving.map(move |&flow| (index, &graph.flows[flow]))
        });
        let filled: BTreeSet<_> = flows
            .clone()
            .map(|(_, flow)| flow.target)
            .filter(|&node| self.accounts[node].max.is_some())
            .collect();
        let mut rivals = BTreeMap::<Stake, Vec<usize>>::new();
        for (claimant, flow) in flows {
            let rooms =
                [flow.origin, flow.target].into_iter().filter(|node| filled.contains(node)).map(Stake::Room);
            for stake in
                rooms.chain(graph.nodes[flow.origin].holds().then_some(Stake::Resources(flow.origin)))
            {
                let members = rivals.entry(stake).or_default();
                if members.last() != Some(&claimant) {
                    members.push(claimant);
                }
            }
        }
        rivals.retain(|_, members| members.len() > 1);
        rivals
    }
}
