//! Top-level gates.

use super::ops::{Gate, Reg, Share, Top};
use super::sharing::Served;
use super::{Context, gap};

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
