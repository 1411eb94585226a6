//! Who really competes: the turns of a phase, or the flows of an `any` turn.
//!
//! A node is *short* if more is wanted from it than can be taken, or more is offered to it than it
//! has room for. A contender that shares no short node with another does the same whenever it
//! goes, and changes nothing for the others. Only the rest are permuted.
//!
//! A contender is *settled* if a run counts only if it carries all its rates, which are known. If those that are
//! settled want more than a node can give or take, no order counts.
//!
//! The figures of a real pool are rounded after each move, so there the order can matter even in plenty.

use micromach::tooling::drive::Step;
use micromach::tooling::graph::{FlowId, NodeId};
use micromach::tooling::reading::Row;
use micromach::tooling::reference::{Chooser, Observer};

/// What one copy of a flow wants.
#[derive(Clone, Copy, Debug)]
struct Claim {
    contender: usize,
    rate: u64,
    /// Whether its contender moves nothing unless it carries its rate.
    is_essential: bool,
    /// The stakes at its origin and target, unless those are without end.
    ends: [Option<usize>; 2],
    /// The most that it could carry now.
    wanted: u64,
}

/// A node that claims touch.
#[derive(Clone, Copy, Debug, Default)]
struct Stake {
    node: NodeId,
    row: Row,
    is_real: bool,
    supply: u64,
    leaving: u64,
    arriving: u64,
    /// The part of those two that settled contenders want.
    settled: [u64; 2],
    lacks_room: bool,
    first_contender: Option<usize>,
}

#[derive(Clone, Copy, Debug)]
struct Contender {
    /// What the caller knows it by.
    name: usize,
    is_settled: bool,
    is_done: bool,
    is_doomed: bool,
    has_rival: bool,
    /// A contender that it competes with, or itself: a union-find forest.
    link: usize,
}

#[derive(Debug, Default)]
pub(super) struct Contest {
    contenders: Vec<Contender>,
    claims: Vec<Claim>,
    stakes: Vec<Stake>,
    /// For each of the ledger's accounts, the index of its stake if the stake there agrees.
    stake_of: Vec<usize>,
    is_hopeless: bool,
}

impl Contest {
    pub(super) fn clear(&mut self) {
        self.contenders.clear();
        self.claims.clear();
        self.stakes.clear();
        self.is_hopeless = false;
    }

    pub(super) fn len(&self) -> usize {
        self.contenders.len()
    }

    pub(super) fn enter(&mut self, name: usize, is_settled: bool) {
        let link = self.contenders.len();
        self.contenders.push(Contender {
            name,
            is_settled,
            is_done: false,
            is_doomed: false,
            has_rival: false,
            link,
        });
    }

    /// Adds a flow to the contender that entered last.
    pub(super) fn claim<C: Chooser, O: Observer>(
        &mut self,
        step: &mut Step<'_, C, O>,
        (flow, row): (FlowId, Row),
        rate: u64,
        is_essential: bool,
    ) {
        if rate > 0 {
            let flow = &step.model.graph.flows[flow];
            let ends = [self.stake(step, flow.origin, row), self.stake(step, flow.target, row)];
            self.claims.push(Claim { contender: self.len() - 1, rate, is_essential, ends, wanted: 0 });
        }
    }

    fn stake<C: Chooser, O: Observer>(
        &mut self,
        step: &mut Step<'_, C, O>,
        node: NodeId,
        row: Row,
    ) -> Option<usize> {
        let row = step.account(node, row)?.row;
        let account = step.ledger.accounts.find(node, row)?;
        if account >= self.stake_of.len() {
            self.stake_of.resize(account + 1, 0);
        }
        if self.stakes.get(self.stake_of[account]).is_none_or(|stake| (stake.node, stake.row) != (node, row))
        {
            self.stake_of[account] = self.stakes.len();
            self.stakes.push(Stake { node, row, ..Stake::default() });
        }
        Some(self.stake_of[account])
    }

    /// Finds out who has rivals among those still to go.
    pub(super) fn assess<C: Chooser, O: Observer>(&mut self, step: &mut Step<'_, C, O>) {
        for (link, contender) in self.contenders.iter_mut().enumerate() {
            (contender.link, contender.has_rival) = (link, false);
        }
        if self.contenders.iter().filter(|contender| !contender.is_done).nth(1).is_none() {
            return;
        }
        self.add_up_claims(step);
        for stake in &mut self.stakes {
            self.is_hopeless |= stake.settled[0] > stake.supply;
            if stake.arriving > 0 && stake.is_real {
                stake.lacks_room = step.model.graph.nodes[stake.node].max.is_some();
            } else if stake.arriving > 0 {
                let room = step.room(stake.node, stake.row);
                stake.lacks_room = stake.arriving > room && (room > 0 || stake.leaving > 0);
                self.is_hopeless |= stake.settled[1] > room.saturating_add(stake.leaving);
            }
        }
        for index in 0..self.claims.len() {
            let Claim { contender, ends: [origin, target], wanted: 1.., .. } = self.claims[index] else {
                continue;
            };
            // What leaves makes room, so takers compete with givers too.
            let is_short = |stake: &Stake| stake.is_real || stake.lacks_room || stake.leaving > stake.supply;
            let origin = origin.filter(|&stake| is_short(&self.stakes[stake]));
            for stake in [origin, target.filter(|&stake| self.stakes[stake].lacks_room)].into_iter().flatten()
            {
                let first = *self.stakes[stake].first_contender.get_or_insert(contender);
                self.join(first, contender);
            }
        }
    }

    fn add_up_claims<C: Chooser, O: Observer>(&mut self, step: &mut Step<'_, C, O>) {
        for stake in &mut self.stakes {
            let Stake { node, row, .. } = *stake;
            let is_real = step.model.graph.nodes[node].is_real();
            let supply = if is_real { u64::MAX } else { step.takeable(node, row) };
            *stake = Stake { node, row, is_real, supply, ..Stake::default() };
        }
        for claim in &mut self.claims {
            claim.wanted =
                claim.ends[0].map_or(claim.rate, |origin| claim.rate.min(self.stakes[origin].supply));
            // Supply only ever falls within a step.
            self.contenders[claim.contender].is_doomed |= claim.is_essential && claim.wanted < claim.rate;
        }
        for claim in &mut self.claims {
            let contender = &self.contenders[claim.contender];
            if contender.is_settled && !contender.is_done {
                for (end, stake) in
                    claim.ends.into_iter().enumerate().filter_map(|(end, it)| Some((end, it?)))
                {
                    // Supply and room are told only up to the most that one flow can carry.
                    let sum = &mut self.stakes[stake].settled[end];
                    *sum = sum.saturating_add(claim.rate).min(i64::MAX as u64);
                }
            }
            if contender.is_done || contender.is_doomed {
                claim.wanted = 0;
            }
            if let Some(origin) = claim.ends[0] {
                self.stakes[origin].leaving = self.stakes[origin].leaving.saturating_add(claim.wanted);
            }
            if let Some(target) = claim.ends[1] {
                self.stakes[target].arriving = self.stakes[target].arriving.saturating_add(claim.wanted);
            }
        }
    }

    /// Whether the last assessment has found that a settled contender must fail.
    pub(super) fn is_hopeless(&self) -> bool {
        self.is_hopeless
    }

    /// Whether all that are still to go are settled.
    pub(super) fn is_settled(&self) -> bool {
        self.contenders.iter().all(|contender| contender.is_done || contender.is_settled)
    }

    fn root(&mut self, mut contender: usize) -> usize {
        while self.contenders[contender].link != contender {
            let above = self.contenders[self.contenders[contender].link].link;
            self.contenders[contender].link = above;
            contender = above;
        }
        contender
    }

    fn join(&mut self, first: usize, second: usize) {
        if first != second {
            (self.contenders[first].has_rival, self.contenders[second].has_rival) = (true, true);
            let (first, second) = (self.root(first), self.root(second));
            self.contenders[first.max(second)].link = first.min(second);
        }
    }

    /// The name of a contender that is still to go and has no rival. It then counts as gone.
    pub(super) fn take_if_alone(&mut self, index: usize) -> Option<usize> {
        let contender = &mut self.contenders[index];
        (!contender.has_rival && !std::mem::replace(&mut contender.is_done, true)).then_some(contender.name)
    }

    /// The name of the one that `choose` picks from the first group of rivals, given its last index. It then counts as gone.
    pub(super) fn take_rival(&mut self, choose: impl FnOnce(u64) -> u64) -> Option<usize> {
        let first = self.contenders.iter().position(|contender| contender.has_rival)?;
        let rivals = (first..self.len()).filter(|&index| self.root(index) == first).count();
        let chosen = choose(rivals as u64 - 1) as usize;
        let index = (first..self.len()).filter(|&index| self.root(index) == first).nth(chosen)?;
        self.contenders[index].is_done = true;
        Some(self.contenders[index].name)
    }

    /// The names of those still to go.
    pub(super) fn waiting(&self) -> impl Iterator<Item = usize> {
        self.contenders.iter().filter(|contender| !contender.is_done).map(|contender| contender.name)
    }
}
