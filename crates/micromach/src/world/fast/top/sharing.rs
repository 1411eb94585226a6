//! How a gate shares out what it holds, whatever its outputs are.
//!
//! The reference step has the same rules in code of its own, so that each checks the other.

use super::Context;
use super::ops::{Gate, Output, Top};
use crate::number::Faults;
use crate::world::draw::{Draws, Site};

pub(super) struct Served<'a, 'b> {
    pub(super) top: Top<'a>,
    pub(super) gate: &'a Gate,
    pub(super) context: &'a mut Context<'b>,
}

/// The output that a gate is at, and how much it has given to it.
#[derive(Clone, Copy, Debug, Default)]
struct Place {
    position: usize,
    given: u64,
}

impl Served<'_, '_> {
    #[inline(never)]
    pub(super) fn serve(mut self) {
        let (gate, held) = (self.gate, self.top.rate(self.gate.held));
        let left = if gate.outputs.is_empty() {
            0
        } else if gate.random.is_some() {
            self.serve_at_random(held)
        } else {
            let (output, given) = (gate.columns.output(), gate.columns.given());
            let mut place = match self.top.regs[output] as usize {
                position if position < gate.outputs.len() => {
                    Place { position, given: self.top.regs[given] as u64 }
                }
                _ => Place::default(),
            };
            let left = self.serve_in_a_circle(held, &mut place);
            (self.top.regs[output], self.top.regs[given]) = (place.position as i64, place.given as i64);
            left
        };
        self.top[gate.held] = left as i64;
        if left > 0 {
            self.context.fault(Faults::JAM, gate.node);
        }
    }

    /// Gives what is left. There is at least one output.
    #[inline]
    fn serve_in_a_circle(&mut self, mut held: u64, place: &mut Place) -> u64 {
        let (count, Place { mut position, mut given }) = (self.count(), *place);
        let (mut idle, mut visits) = (0, 0);
        while held > 0 && idle < count {
            let weight = self.weight(position);
            let amount = self.admit(position, held.min(weight.saturating_sub(given)));
            self.hand(position, amount);
            idle = if amount > 0 { 0 } else { idle + usize::from(given == 0) };
            (held, given) = (held - amount, given.saturating_add(amount).min(i64::MAX as u64));
            if held > 0 || given >= weight {
                (position, given) = (if position + 1 == count { 0 } else { position + 1 }, 0);
            }
            visits += 1;
            if visits == 3 * count && held > 0 {
                (held, visits) = (held - self.skip_rounds(held), 0);
            }
        }
        // An output without a limit would count for ever; all that matters is that it was partly served.
        *place = Place { position, given: if self.is_unlimited(position) { given.min(1) } else { given } };
        held
    }

    /// Hands on all but the last of the rounds that would go the same way, so that cost does not grow with the amount.
    #[cold]
    fn skip_rounds(&mut self, held: u64) -> u64 {
        let (mut round, mut round_cost, mut rounds) = (0u64, 0u64, u64::MAX);
        for position in 0..self.count() {
            let weight = self.weight(position);
            let room = if weight > 0 { self.room(position) } else { 0 };
            self.choose(position, room > 0);
            if room == 0 {
                continue;
            }
            round = round.saturating_add(weight);
            if let Some(brought) = self.add_to_round(position, weight) {
                rounds = rounds.min(room / brought);
            }
            if let Some((left, cost)) = self.budget(position) {
                round_cost = round_cost.saturating_add(weight.saturating_mul(cost));
                rounds = rounds.min(left / round_cost);
            }
        }
        let rounds = rounds.min(held.checked_div(round).unwrap_or(0)).saturating_sub(1);
        for position in 0..self.count() {
            if self.is_chosen(position) {
                self.hand(position, rounds * self.weight(position));
                self.clear_round(position);
            }
        }
        rounds * round
    }

    /// Shares out all that it holds at once, and gives what is left. What finds no room is drawn again
    /// among the others, so each pass fills a target or is the last.
    fn serve_at_random(&mut self, mut held: u64) -> u64 {
        let (count, mut pass) = (self.count(), 0);
        while held > 0 {
            // Weights are scaled by the greatest, as their sum might not be finite.
            let mut greatest = 0f64;
            for position in 0..count {
                let weight = f64::from_bits(self.weight(position));
                let has_room = weight > 0.0 && self.admit(position, 1) > 0;
                self.choose(position, has_room);
                greatest = greatest.max(if has_room { weight } else { 0.0 });
            }
            let Some(last) = (0..count).rfind(|&position| self.is_chosen(position)) else { break };
            let mut rest: f64 = (0..count).map(|position| self.share(position, greatest)).sum();
            let mut undecided = held;
            for position in 0..=last {
                let share = self.share(position, greatest);
                let drawn = if position == last || (share > 0.0 && share >= rest) {
                    undecided
                } else if share > 0.0 && undecided > 0 {
                    self.successes(pass * count as u64 + position as u64, undecided, share / rest)
                } else {
                    0
                };
                let amount = self.admit(position, drawn);
                self.hand(position, amount);
                (held, undecided, rest) = (held - amount, undecided - drawn, rest - share);
            }
            pass += 1;
        }
        held
    }

    fn share(&self, position: usize, greatest: f64) -> f64 {
        if self.is_chosen(position) { f64::from_bits(self.weight(position)) / greatest } else { 0.0 }
    }
}

/// The gate's outputs, by their position in its circle.
impl Served<'_, '_> {
    fn output(&self, position: usize) -> &Output {
        &self.gate.outputs[position]
    }

    fn count(&self) -> usize {
        self.gate.outputs.len()
    }

    /// 0 if it is closed. For a random gate, the bits of a binary64.
    #[inline(always)]
    fn weight(&self, position: usize) -> u64 {
        let leg = &self.output(position).leg;
        self.top.rate(leg.rate) * u64::from(self.top[leg.open])
    }

    /// Whether its weight is `all`.
    fn is_unlimited(&self, position: usize) -> bool {
        self.output(position).unlimited
    }

    fn room(&self, position: usize) -> u64 {
        self.output(position).leg.target.as_ref().map_or(u64::MAX, |target| self.top.room(target))
    }

    /// How much of `wanted` fits, with any fault reported.
    #[inline(always)]
    fn admit(&mut self, position: usize, wanted: u64) -> u64 {
        self.top.admit(self.gate.outputs[position].leg.target.as_ref(), wanted, self.context)
    }

    /// Moves an amount that fits.
    #[inline(always)]
    fn hand(&mut self, position: usize, amount: u64) {
        let leg = &self.gate.outputs[position].leg;
        self.top.carry(leg, amount as i64);
        self.top.add(leg.moved, amount);
    }

    /// Adds to what one round brings the output's target, and gives the total. `None` if it holds nothing.
    fn add_to_round(&mut self, position: usize, weight: u64) -> Option<u64> {
        let Output { leg, round, .. } = self.gate.outputs[position];
        leg.target?;
        self.top[round] = self.top.rate(round).saturating_add(weight) as i64;
        Some(self.top.rate(round))
    }

    fn clear_round(&mut self, position: usize) {
        self.top[self.gate.outputs[position].round] = 0;
    }

    /// For an instance pool: what is left of the memory budget, and what a new instance takes.
    fn budget(&self, position: usize) -> Option<(u64, u64)> {
        let costs = self.output(position).leg.target?.instances?;
        Some((self.top.rate(costs.left), costs.birth))
    }

    fn is_chosen(&self, position: usize) -> bool {
        self.top[self.output(position).chosen] == 1
    }

    fn choose(&mut self, position: usize, chosen: bool) {
        self.top[self.gate.outputs[position].chosen] = chosen.into();
    }

    /// The gate's draw of this number.
    fn successes(&mut self, draw: u64, trials: u64, probability: f64) -> u64 {
        let site = Site { key: self.gate.random.unwrap_or_default(), instance: 0 };
        self.context.moment().stream(site.nth(draw)).successes(trials, probability)
    }
}
