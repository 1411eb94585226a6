//! Under `fair`, lots are drawn only when something runs short. A lot depends on nothing that came
//! before it, so skipping one cannot be seen.

use super::ops::{Contest, MADE, Move, Stake, Standing, Top};
use super::{Context, gap};
use crate::graph::FlowId;
use crate::world::draw::Moment;
use crate::world::reference::Mover;

/// A move's place in its phase: its turn's lot, its turn, and its flow's lot within that.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Rank {
    pub lot: u32,
    mover: Mover,
    flow: Option<(u32, FlowId)>,
}

impl Standing {
    /// For the mover in one instance, or with 0 at the top level.
    pub fn rank(&self, moment: Moment, instance: u64) -> Rank {
        let flow = self.flow.map(|(flow, key)| (moment.lots(key).of(instance), flow));
        Rank { lot: moment.lots(self.key).of(instance), mover: self.mover, flow }
    }
}

impl Top<'_> {
    #[inline(always)]
    pub(super) fn contest(&mut self, op: &Contest, context: &mut Context<'_>) {
        if self.is_contested(op) {
            self.borrow().settle(op, context);
        }
    }

    /// Lets the active moves go, and tells whether their order matters.
    #[inline(always)]
    pub fn is_contested(&mut self, op: &Contest) -> bool {
        for &(active, go) in &op.gates {
            self[go] = self[active];
        }
        op.stakes.iter().any(|stake| self.falls_short(stake))
    }

    /// Makes a move ahead of its own operation.
    pub fn make_early(&mut self, contender: &Move, context: &mut Context<'_>) {
        self.borrow().make(contender, true, context);
        self[contender.go] = if !contender.all || self[contender.ok] == 1 { MADE } else { 0 };
    }

    #[inline(always)]
    fn falls_short(&self, stake: &Stake) -> bool {
        let wanted = stake
            .bids
            .iter()
            .map(|&(go, rate, cost)| self.rate(rate).saturating_mul(cost * u64::from(self[go])));
        wanted.fold(0, u64::saturating_add) > gap(self[stake.high], self[stake.low])
    }

    #[inline(never)]
    fn settle(mut self, op: &Contest, context: &mut Context<'_>) {
        let mut contenders = 0;
        for contender in &op.moves {
            self[contender.go] &= u8::from(!self.is_hopeless(contender));
            contenders += usize::from(self[contender.go]);
        }
        if contenders < 2 || !op.stakes.iter().any(|stake| self.falls_short(stake)) {
            // Hopeless moves fail in any order, but may have faults to report.
            return op.gates.iter().for_each(|&(active, go)| self[go] = self[active]);
        }

        let moment = context.moment();
        context.ranks.clear();
        for (contender, index) in
            op.moves.iter().zip(0..).filter(|(contender, _)| self[contender.active] == 1)
        {
            context.ranks.push((contender.standing.rank(moment, 0), index));
        }
        context.ranks.sort_unstable();
        for position in 0..context.ranks.len() {
            self.make_early(&op.moves[context.ranks[position].1 as usize], context);
        }
    }

    /// What can be taken only shrinks, so a turn that lacks something now will lack it whenever it comes.
    fn is_hopeless(&self, contender: &Move) -> bool {
        contender.legs.iter().any(|leg| {
            let needed = if contender.all { self.rate(leg.rate) } else { 1 };
            leg.origin.as_ref().is_some_and(|origin| self.takeable(origin) < needed)
        })
    }
}
