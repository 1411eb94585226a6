//! Tries every order of turns or flows, but only among those that compete, and only while they do.

use std::collections::{BTreeMap, BTreeSet};

use micromach::tooling::graph::{FlowId, NodeId};

use super::step::Step;
use crate::promela::{Block, Int, Life};

/// A turn, or one flow of an `any` turn.
pub struct Claimant {
    pub name: String,
    pub active: Int,
    pub flows: Vec<FlowId>,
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
    stakes: Vec<Stake>,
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
        for Group { members, stakes } in self.groups(&claimants) {
            let members: Vec<_> = members.into_iter().map(|member| &claimants[member]).collect();
            members.iter().flat_map(|it| &it.flows).for_each(|&flow| self.open_tallies(flow, &mut code));
            let acts: Vec<_> = members.iter().map(|member| act(self, member)).collect();
            let waiting = match members[..] {
                [alone] => vec![alone.active.clone()],
                _ => self.act_while_short(&members, &stakes, &acts, &mut code),
            };
            waiting.iter().zip(acts).for_each(|(waits, act)| code.when(waits, act));
        }
        code
    }

    /// Lets any member go next until order no longer matters. Gives whether each has still to act.
    fn act_while_short(
        &mut self,
        members: &[&Claimant],
        stakes: &[Stake],
        acts: &[Block],
        code: &mut Block,
    ) -> Vec<Int> {
        let (mut waiting, mut options) = (Vec::new(), Vec::new());
        for (member, act) in members.iter().zip(acts) {
            let waits = self.variables.declare(&format!("waits_{}", member.name), 0..=1, Life::Step);
            code.set(&waits, &member.active);
            let mut go = act.clone();
            go.set(&waits, 0);
            options.push((waits.clone(), go));
            waiting.push(waits);
        }
        let is_short = Int::any(stakes.iter().map(|&stake| self.is_short(stake, members, &waiting)));
        code.as_long_as(is_short, Block::of(|code| code.choose(options)));
        waiting
    }

    fn is_short(&self, stake: Stake, members: &[&Claimant], waiting: &[Int]) -> Int {
        let asks = |&&id: &&FlowId| {
            let flow = &self.model.graph.flows[id];
            stake == Stake::Resources(flow.origin) || stake == Stake::Room(flow.target)
        };
        let demand_of = |member: &Claimant| -> Int {
            member.flows.iter().filter(asks).map(|&flow| self.passages[flow].rate.clone()).sum()
        };
        let demand: Int = members.iter().zip(waiting).map(|(member, waits)| waits * demand_of(member)).sum();
        match stake {
            // Once nothing is left, nobody gets any in any order. Room, though, can come back.
            Stake::Resources(node) => {
                self.accounts[node].free.as_ref().map(|free| free.and(&demand.above(free)))
            }
            Stake::Room(node) => self.room(node).map(|room| demand.above(room)),
        }
        .expect("a stake is limited")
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
            groups.entry(leaders[members[0]]).or_default().stakes.push(stake);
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
