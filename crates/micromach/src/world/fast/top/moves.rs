//! Moves of any shape.

use super::ops::{Holder, Leg, Move, Top};
use super::{Context, gap};
use crate::number::Faults;

const MOST: u64 = i64::MAX as u64;

impl Top<'_> {
    /// Makes a move if it is to `go`, and notes how it went.
    #[inline(never)]
    pub fn make(mut self, op: &Move, go: bool, context: &mut Context<'_>) {
        if !op.all {
            for leg in &op.legs {
                let amount = if go { self.can_carry(leg, context) } else { 0 };
                self.carry(leg, amount as i64);
                self[leg.moved] = amount as i64;
            }
            return;
        }
        let mut carry_in_full = |leg: &&Leg| {
            let has_supply = leg.origin.is_none_or(|origin| self.takeable(&origin) >= self.rate(leg.rate));
            let is_met =
                self[leg.open] == 1 && has_supply && self.can_carry(leg, context) == self.rate(leg.rate);
            if is_met {
                self.carry(leg, self[leg.rate]);
            }
            is_met
        };
        let moved = if go { op.legs.iter().take_while(&mut carry_in_full).count() } else { 0 };
        self[op.ok] = u8::from(go && moved == op.legs.len());
        if moved < op.legs.len() {
            op.legs[..moved].iter().rev().for_each(|leg| self.carry(leg, -self[leg.rate]));
        }
    }

    fn can_carry(&self, leg: &Leg, context: &mut Context<'_>) -> u64 {
        let takeable = leg.origin.as_ref().map_or(MOST, |origin| self.takeable(origin).min(MOST));
        self.admit(leg.target.as_ref(), self.rate(leg.rate).min(takeable), context)
    }

    #[inline]
    pub fn takeable(&self, origin: &Holder) -> u64 {
        gap(self[origin.now], self[origin.floor])
    }

    #[inline]
    pub fn room(&self, target: &Holder) -> u64 {
        gap(self[target.max], self[target.now]).min(self.room_in_budget(target))
    }

    #[inline]
    fn room_in_budget(&self, target: &Holder) -> u64 {
        target.instances.map_or(u64::MAX, |costs| self.rate(costs.left) / costs.birth)
    }

    /// How much of `wanted` fits. Only the target's own `max` may cut a flow short in silence.
    #[inline]
    pub fn admit(&self, target: Option<&Holder>, wanted: u64, context: &mut Context<'_>) -> u64 {
        let Some(target) = target.filter(|_| wanted > 0) else { return wanted };
        let (below_max, in_budget) = (gap(self[target.max], self[target.now]), self.room_in_budget(target));
        if in_budget < wanted.min(below_max) {
            context.fault(Faults::BUDGET, target.node);
        } else if below_max < wanted && !target.bounded {
            context.fault(Faults::OVERFLOW, target.node);
        }
        wanted.min(below_max).min(in_budget)
    }

    /// A negative amount takes a move back.
    #[inline]
    pub fn carry(&mut self, leg: &Leg, amount: i64) {
        if let Some(origin) = &leg.origin {
            self.take_from(origin, amount as u64);
        }
        if let Some(target) = &leg.target {
            self.give_to(target, amount as u64);
        }
    }

    #[inline]
    pub fn take_from(&mut self, origin: &Holder, amount: u64) {
        self.subtract(origin.now, amount);
        if let Some(costs) = origin.instances {
            self.add(costs.left, amount.wrapping_mul(costs.row));
        }
    }

    #[inline]
    pub fn give_to(&mut self, target: &Holder, amount: u64) {
        self.add(target.now, amount);
        self.add(target.raised, amount);
        if let Some(costs) = target.instances {
            self.subtract(costs.left, amount.wrapping_mul(costs.birth));
        }
    }
}
