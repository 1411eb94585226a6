//! Top-level gates.

use super::ops::{Gate, Output, Reg, Share, Top};
use super::sharing::{self, Outlets, Place};
use super::{Context, gap};
use crate::number::Faults;
use crate::world::draw::{Draws, Site};

struct Served<'a, 'b> {
    top: Top<'a>,
    gate: &'a Gate,
    context: &'a mut Context<'b>,
}

impl Top<'_> {
    #[inline(always)]
    pub(super) fn gate(&mut self, gate: &Gate, context: &mut Context<'_>) {
        if gate.is_counted {
            gate.outputs.iter().for_each(|output| self[output.leg.moved] = 0);
        }
        if self[gate.held] > 0 && !self.deal(gate) {
            Served { top: self.borrow(), gate, context }.serve();
        }
    }

    /// Serves the usual gate, whose outputs are plain and each have room for all that it holds. Tells whether it could.
    #[inline(always)]
    fn deal(&mut self, gate: &Gate) -> bool {
        let [output, given] = [gate.columns.output(), gate.columns.given()].map(|column| Reg(column as u32));
        let (mut held, mut position, mut had) =
            (self.rate(gate.held), self[output] as usize, self.rate(given));
        let has_room = |share: &Share| held <= gap(self[share.max], self[share.now]);
        if gate.shares.get(position).is_none_or(|share| had >= share.weight)
            || !gate.shares.iter().all(has_room)
        {
            return false;
        }
        self[gate.held] = 0;
        if held >= gate.round {
            let rounds = if held / 2 < gate.round { 1 } else { held / gate.round };
            gate.shares.iter().for_each(|share| self.hand_share(share, rounds * share.weight));
            held -= rounds * gate.round;
        }
        while held > 0 {
            let share = &gate.shares[position];
            let amount = held.min(share.weight - had);
            self.hand_share(share, amount);
            (held, had) = (held - amount, had + amount);
            if had == share.weight {
                (position, had) = (if position + 1 == gate.shares.len() { 0 } else { position + 1 }, 0);
            }
        }
        (self[output], self[given]) = (position as i64, had as i64);
        true
    }

    #[inline(always)]
    fn hand_share(&mut self, share: &Share, amount: u64) {
        self.add(share.now, amount);
        self.add(share.raised, amount);
        self.add(share.moved, amount);
    }
}

impl Served<'_, '_> {
    #[inline(never)]
    fn serve(mut self) {
        let (gate, held) = (self.gate, self.top.rate(self.gate.held));
        let left = if gate.outputs.is_empty() {
            0
        } else if gate.random.is_some() {
            sharing::serve_at_random(&mut self, held)
        } else {
            let (output, given) = (gate.columns.output(), gate.columns.given());
            let mut place = match self.top.regs[output] as usize {
                position if position < gate.outputs.len() => {
                    Place { position, given: self.top.regs[given] as u64 }
                }
                _ => Place::default(),
            };
            let left = sharing::serve_in_a_circle(&mut self, held, &mut place);
            (self.top.regs[output], self.top.regs[given]) = (place.position as i64, place.given as i64);
            left
        };
        self.top[gate.held] = left as i64;
        if left > 0 {
            self.context.fault(Faults::JAM, gate.node);
        }
    }

    fn output(&self, position: usize) -> &Output {
        &self.gate.outputs[position]
    }
}

impl Outlets for Served<'_, '_> {
    fn count(&self) -> usize {
        self.gate.outputs.len()
    }

    #[inline(always)]
    fn weight(&self, position: usize) -> u64 {
        let leg = &self.output(position).leg;
        self.top.rate(leg.rate) * u64::from(self.top[leg.open])
    }

    fn is_unlimited(&self, position: usize) -> bool {
        self.output(position).unlimited
    }

    fn room(&mut self, position: usize) -> u64 {
        self.output(position).leg.target.as_ref().map_or(u64::MAX, |target| self.top.room(target))
    }

    #[inline(always)]
    fn admit(&mut self, position: usize, wanted: u64) -> u64 {
        self.top.admit(self.gate.outputs[position].leg.target.as_ref(), wanted, self.context)
    }

    #[inline(always)]
    fn hand(&mut self, position: usize, amount: u64) {
        let leg = &self.gate.outputs[position].leg;
        self.top.carry(leg, amount as i64);
        self.top.add(leg.moved, amount);
    }

    fn add_to_round(&mut self, position: usize, weight: u64) -> Option<u64> {
        let Output { leg, round, .. } = self.gate.outputs[position];
        leg.target?;
        self.top[round] = self.top.rate(round).saturating_add(weight) as i64;
        Some(self.top.rate(round))
    }

    fn clear_round(&mut self, position: usize) {
        self.top[self.gate.outputs[position].round] = 0;
    }

    fn budget(&mut self, position: usize) -> Option<(u64, u64)> {
        let costs = self.output(position).leg.target?.instances?;
        Some((self.top.rate(costs.left), costs.birth))
    }

    fn is_chosen(&self, position: usize) -> bool {
        self.top[self.output(position).chosen] == 1
    }

    fn choose(&mut self, position: usize, chosen: bool) {
        self.top[self.gate.outputs[position].chosen] = chosen.into();
    }

    fn successes(&mut self, draw: u64, trials: u64, probability: f64) -> u64 {
        let site = Site { key: self.gate.random.unwrap_or_default(), instance: 0 };
        self.context.moment().stream(site.nth(draw)).successes(trials, probability)
    }
}
