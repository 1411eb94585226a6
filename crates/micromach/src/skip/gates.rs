//! Gates on courses. One that shares out among instances, or makes them, is loud whenever it holds something.

use super::cause::Hindrance;
use super::course::Course;
use super::dice::{Die, MOST_OUTPUTS, Shape};
use super::moves::Luck;
use super::unit::{Loud, Unit};
use crate::draw::Site;
use crate::ir::{Gate, ValueId};
use crate::number::{Faults, Real};
use crate::state::Row;

/// A gate that needs more visits than this in one step is left to the engine.
const MAX_VISITS: usize = 256;

impl Unit<'_, '_> {
    pub(super) fn serve_copies(&mut self, gates: &[Gate], outer: Row) -> Result<(), Loud> {
        for gate in gates {
            for row in self.context.state.inside(outer, self.ir.table(gate.held)) {
                if self.pinned(gate.held, row) != 0 {
                    return Err(self.loud(Hindrance::Spread));
                }
            }
        }
        Ok(())
    }

    pub(super) fn serve(&mut self, gate: &Gate, row: Row) -> Result<(), Loud> {
        self.horizon.subject.hindrance = Hindrance::Shortage;
        if !self.holds_something(gate, row) {
            return Ok(());
        } else if gate.outputs.is_empty() {
            let held = self.pinned(gate.held, row);
            self.add(gate.held, row, held.into(), -1);
            return Ok(());
        } else if !gate.is_plain {
            return Err(self.loud(Hindrance::Spread));
        }
        match gate.place {
            Some(_) => self.serve_in_a_circle(gate, row)?,
            None => self.serve_at_random(gate, row)?,
        }
        if self.holds_something(gate, row) { self.report(Faults::JAM) } else { Ok(()) }
    }

    /// A gate hands on what it gets in the same step, so a pulse that reaches it is pinned.
    fn holds_something(&mut self, gate: &Gate, row: Row) -> bool {
        if let Some(track) = self.track_of(gate.held, row) {
            self.memory.sources.pin_those_at(track);
        }
        let held = self.get(gate.held, row);
        self.horizon.keep_sign(held.line().less(1))
    }

    /// How much of `wanted` an output has room for. A lack of room without a `max` is left to the engine.
    fn room(&mut self, gate: &Gate, output: usize, row: Row, wanted: i64) -> Result<i64, Loud> {
        let Some(end) = &gate.outputs[output].target else { return Ok(wanted) };
        let gap = self.gap((end, true), row, Luck::AsMade);
        let room = self.within(gap, wanted.into()).now;
        if room < wanted && end.is_unbounded { Err(self.loud(Hindrance::Event)) } else { Ok(room) }
    }

    fn pass(&mut self, gate: &Gate, output: usize, row: Row, amount: Course) {
        gate.outputs[output].target.inspect(|end| self.give(end, row, amount));
        self.add(gate.tallies[output].1, row, amount, 1);
    }

    fn serve_in_a_circle(&mut self, gate: &Gate, row: Row) -> Result<(), Loud> {
        let (place, count) = (gate.place.unwrap_or_default(), gate.outputs.len());
        let [at, given, served] = place.map(|variable| self.pinned(variable, row));
        if served != 0 || given < 0 || at as usize >= count {
            return Err(self.loud(Hindrance::Spread));
        }
        let (mut position, mut given, mut idle, mut visits) = (at as usize, given as u64, 0, 0);
        while idle < count && self.holds_something(gate, row) {
            visits += 1;
            if visits > MAX_VISITS + 4 * count {
                return Err(self.loud(Hindrance::Spread));
            } else if visits % (2 * count) == 0 && given == 0 {
                self.pass_rounds(gate, row);
            }
            let (weight, held) =
                (self.pinned(gate.outputs[position].rate, row) as u64, self.get(gate.held, row));
            let share = weight.saturating_sub(given).min(i64::MAX as u64) as i64;
            let wanted = self.within(held.line(), share.into()).now;
            let amount = self.room(gate, position, row, wanted)?;
            self.pass(gate, position, row, amount.into());
            self.add(gate.held, row, amount.into(), -1);
            idle = if amount > 0 { 0 } else { idle + usize::from(given == 0) };
            given = (given + amount as u64).min(i64::MAX as u64);
            if self.holds_something(gate, row) || given >= weight {
                (position, given) = ((position + 1) % count, 0);
            }
        }
        self.cost += super::pace::TASK * visits as u64;
        // An output without a limit only remembers that it was partly served.
        let (graph, output) = (&self.model.graph, &gate.outputs[position]);
        let is_unlimited = self.pinned(output.rate, row) == i64::MAX
            && graph.exprs.whole(graph.flows[output.flow].rate).is_some();
        self.set(place[0], row, (position as i64).into());
        self.set(place[1], row, (if is_unlimited { given.min(1) } else { given } as i64).into());
        Ok(())
    }

    /// Whether an output has room for all that the gate holds, or for nothing. `None` if it is in between.
    fn is_open(&mut self, gate: &Gate, output: usize, row: Row) -> Option<bool> {
        let held = self.pinned(gate.held, row);
        let room = self.room(gate, output, row, held).ok()?;
        (room == held || room == 0).then_some(room > 0)
    }

    /// Hands on all whole rounds but the last at once, if no target can fill up.
    fn pass_rounds(&mut self, gate: &Gate, row: Row) -> Option<()> {
        let (mut round, mut open) = (0u64, 0u64);
        for output in 0..gate.outputs.len() {
            if self.is_open(gate, output, row)? {
                round = round.checked_add(self.pinned(gate.outputs[output].rate, row) as u64)?;
                open |= 1u64.checked_shl(output as u32)?;
            }
        }
        let rounds = (self.pinned(gate.held, row) as u64).checked_div(round)?.checked_sub(2)?;
        for output in (0..gate.outputs.len().min(64)).filter(|output| open >> output & 1 != 0) {
            let amount = (rounds as i64 * self.pinned(gate.outputs[output].rate, row)).into();
            self.pass(gate, output, row, amount);
            self.add(gate.held, row, amount, -1);
        }
        Some(())
    }

    /// What each output gets is a die of its own. A target that might fill up is left to the engine.
    fn serve_at_random(&mut self, gate: &Gate, row: Row) -> Result<(), Loud> {
        self.horizon.subject.hindrance = Hindrance::Dice;
        let mut weights = [Real::default(); MOST_OUTPUTS];
        let weights = weights.get_mut(..gate.outputs.len()).ok_or(self.loud(Hindrance::Dice))?;
        for (output, weight) in weights.iter_mut().enumerate() {
            *weight = self.pinned_real([gate.outputs[output].rate, gate.tallies[output].0], row);
            if weight.sign().is_le() || !self.is_open(gate, output, row).ok_or(self.loud(Hindrance::Dice))? {
                *weight = Real::default();
            }
        }
        let Some(last) = weights.iter().rposition(|it| it.sign().is_gt()) else { return Ok(()) };
        let greatest = weights.iter().copied().max_by(|a, b| a.order(*b)).unwrap_or_default();
        let shares = weights.iter().map(|weight| weight.divide(greatest).map_or(0.0, Real::to_f64));
        let (held, state) = (self.pinned(gate.held, row), &*self.context.state);
        let (seed, step) = (state.seed, state.step);
        let site = Site { key: self.model.graph.nodes[gate.node].handle, instance: state.identity(row) };
        let (mut rest, mut odds) = (shares.clone().sum::<f64>(), [0.0; MOST_OUTPUTS]);
        for (output, share) in shares.enumerate().take(last + 1) {
            odds[output] = match share > 0.0 {
                _ if output == last => 1.0,
                true if share >= rest => 1.0,
                // Only an output that takes all has odds of 1, and only one that is closed has none.
                true if share / rest > 0.0 && share / rest < 1.0 => share / rest,
                true => return Err(self.loud(Hindrance::Dice)),
                false => 0.0,
            };
            rest -= share;
            if odds[output] > 0.0
                && (gate.outputs[output].target.is_some() || gate.tallies[output].1 != ValueId::ZERO)
            {
                let die =
                    Die { seed, site, before: 0, shape: Shape::Share { held: held as u64, odds, output } };
                let is_sure = odds[..=output].iter().all(|&it| it == 0.0 || it == 1.0);
                let count =
                    if is_sure { (die.draw(step) as i64).into() } else { self.roll(die, die.draw(step)) };
                self.pass(gate, output, row, count);
            }
        }
        self.add(gate.held, row, held.into(), -1);
        Ok(())
    }
}
