//! The usual work of a gate that is not random: a few outputs in turn, each with room for its share.

use super::moves::gap;
use super::registers::Registers;
use crate::ir::{Gate, InstId, ValueId};

/// A gate that needs more visits than this is better served by skipping rounds.
const MAX_VISITS: usize = 16;

#[derive(Clone, Debug)]
pub(super) struct Circle {
    pub held: ValueId,
    /// It goes on from wherever this stops.
    pub inst: InstId,
    place: [ValueId; 3],
    outlets: Vec<Outlet>,
}

#[derive(Clone, Debug)]
struct Outlet {
    weight: ValueId,
    /// The amount and the limit of its target, unless that is a drain.
    target: Option<(ValueId, ValueId)>,
    /// Other variables that count what it gets.
    counters: Vec<ValueId>,
}

impl Circle {
    /// `None` for a random gate, and for one with an output that has many copies or makes instances.
    pub fn new(gate: &Gate, inst: InstId) -> Option<Self> {
        let outlets = gate.outputs.iter().zip(&gate.tallies).map(|(leg, &(_, tally))| Outlet {
            weight: leg.rate,
            target: leg.target.map(|end| (end.amount, end.limit)),
            counters: leg
                .target
                .map(|end| end.raised)
                .into_iter()
                .chain([tally])
                .filter(|&it| it != ValueId::ZERO)
                .collect(),
        });
        let place = gate.place.filter(|_| gate.is_plain)?;
        Some(Self { held: gate.held, inst, place, outlets: outlets.collect() })
    }

    /// Tells whether it has handed on everything.
    #[inline(never)]
    pub fn serve(&self, mut r: Registers<'_>) -> bool {
        let [at, given, served] = self.place;
        let (mut position, mut had, mut held) = (r[at] as usize, r[given], r[self.held]);
        if r[served] != 0 || had < 0 || held <= 0 {
            return false;
        }
        for _ in 0..MAX_VISITS {
            let Some(outlet) = self.outlets.get(position) else { break };
            let weight = r[outlet.weight];
            if weight <= had || weight == i64::MAX {
                break;
            }
            let share = held.min(weight - had);
            if let Some((amount, limit)) = outlet.target {
                if gap(r[limit], r[amount]) < share as u64 {
                    break;
                }
                r[amount] += share;
            }
            outlet.counters.iter().for_each(|&counter| r[counter] += share);
            (held, had) = (held - share, had + share);
            if had == weight {
                (position, had) = (if position + 1 == self.outlets.len() { 0 } else { position + 1 }, 0);
            }
            if held == 0 {
                break;
            }
        }
        (r[at], r[given], r[self.held]) = (position as i64, had, held);
        held == 0
    }
}
