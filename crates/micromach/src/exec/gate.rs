//! A gate hands on what it holds.

use super::contest::Entry;
use super::machine::Machine;
use super::moves::MOST;
use super::registers::Registers;
use crate::compile::TableLayout;
use crate::draw::{Draws, Site};
use crate::ir::{Access, Gate, ValueId};
use crate::number::{Faults, Real};
use crate::reference::{Mover, by_place};
use crate::state::Row;

/// One copy of one of a gate's outputs.
#[derive(Clone, Copy, Debug)]
pub(super) struct Output {
    leg: usize,
    row: Row,
    weight: u64,
    /// Whether it takes part in the rounds or draws at hand.
    has_room: bool,
    /// At a random gate, its weight beside the greatest.
    share: f64,
}

impl Machine<'_, '_> {
    /// Serves the rows in this one that hold something, each with its own values in the registers for the while.
    pub(super) fn serve_copies(&mut self, registers: &mut Registers<'_>, gates: &[Gate]) {
        let (model, ir, outer) = (self.context.model, &self.routine.ir, self.row);
        let table = |gate: &Gate| ir.table(gate.held);
        if self.context.trace.is_some() && gates.iter().any(|gate| table(gate) != outer.table) {
            return self.spoil();
        }
        let mut entries = std::mem::take(&mut self.memory.entries);
        entries.clear();
        for (gate, place) in gates.iter().zip(0..) {
            let rows = self.context.state.inside(outer, table(gate));
            let holding = rows.filter(|&row| self.get(registers, gate.held, row) > 0);
            entries.extend(holding.map(|row| Entry { lot: 0, place, row: row.index }));
        }
        let of = |entry: &Entry| {
            let gate = &gates[entry.place as usize];
            (gate, Row { table: table(gate), index: entry.row })
        };
        let turn = |(gate, row): (&Gate, Row)| (Mover::Actor(model.wiring.actor_of[gate.node]), row);
        entries.sort_unstable_by(|first, second| {
            by_place(model, self.context.state, turn(of(first)), turn(of(second)))
        });
        self.note(entries.len() as i64);
        for (gate, row) in entries.iter().map(of) {
            let is_own = |value| ir.table(value) > outer.table && ir.table(value) <= row.table;
            gate.accesses(&mut |value, _| {
                if is_own(value) {
                    registers[value] = self.get(registers, value, row);
                }
            });
            self.row = row;
            self.serve(registers, gate);
            self.row = outer;
            gate.accesses(&mut |value, access| {
                if is_own(value) && access != Access::Read {
                    self.set(registers, value, row, registers[value]);
                }
            });
        }
        self.memory.entries = entries;
    }

    #[inline(never)]
    pub(super) fn serve(&mut self, registers: &mut Registers<'_>, gate: &Gate) {
        if gate.outputs.is_empty() {
            return registers[gate.held] = 0;
        }
        let mut outputs = std::mem::take(&mut self.memory.outputs);
        outputs.clear();
        self.each_copy(&gate.outputs, self.row, &mut |machine, leg, row| {
            let weight = machine.get(registers, gate.outputs[leg].rate, row);
            machine.note(weight);
            outputs.push(Output { leg, row, weight: weight as u64, has_room: false, share: 0.0 });
            true
        });
        self.note(registers[gate.held]);
        match gate.place {
            _ if outputs.is_empty() => {}
            Some(place) => self.serve_in_a_circle(registers, gate, place, &mut outputs),
            None => self.serve_at_random(registers, gate, &mut outputs),
        }
        self.memory.outputs = outputs;
        if registers[gate.held] > 0 {
            self.outcome.has_jammed = true;
            self.fault(Faults::JAM, gate.node, self.row);
        }
    }

    /// Gives an output as much of `wanted` as it has room for.
    #[inline(always)]
    fn hand(&mut self, registers: &mut Registers<'_>, gate: &Gate, output: &Output, wanted: u64) -> u64 {
        let leg = &gate.outputs[output.leg];
        let (amount, shortage) = self.fit(registers, &leg.target, output.row, wanted);
        self.report_shortage(registers, leg, output.row, shortage);
        self.pass(registers, gate, output, amount);
        amount
    }

    /// The negative of an amount takes it back.
    #[inline(always)]
    fn pass(&mut self, registers: &mut Registers<'_>, gate: &Gate, output: &Output, amount: u64) {
        self.note(amount as i64);
        self.carry(registers, &gate.outputs[output.leg], output.row, amount);
        self.add(registers, gate.tallies[output.leg].1, output.row, amount);
        registers[gate.held] = registers[gate.held].wrapping_sub_unsigned(amount);
    }

    #[inline(always)]
    fn serve_in_a_circle(
        &mut self,
        registers: &mut Registers<'_>,
        gate: &Gate,
        place: [ValueId; 3],
        outputs: &mut [Output],
    ) {
        let [at, given, served] = place.map(|variable| registers[variable]);
        [at, given, served].into_iter().for_each(|it| self.note(it));
        let place_of = |machine: &Self, output: &Output| {
            let is_own = output.row.table == machine.row.table;
            (
                output.leg as i64,
                if is_own { 0 } else { machine.context.state.cell(output.row, TableLayout::SERIAL) },
            )
        };
        let (mut position, mut given) = match outputs.get(at as usize) {
            Some(output) if place_of(self, output) == (at, served) => (at as usize, given as u64),
            // A place that no output has stands for the next that does.
            _ => match outputs
                .iter()
                .map(|it| place_of(self, it))
                .zip(0..)
                .filter(|it| it.0 >= (at, served))
                .min()
            {
                Some((found, position)) if found == (at, served) => (position, given as u64),
                next => (next.map_or(0, |(_, position)| position), 0),
            },
        };
        let (mut idle, mut visits) = (0, 0);
        while idle < outputs.len()
            && let held @ 1.. = registers[gate.held] as u64
        {
            let output = &outputs[position];
            let amount = self.hand(registers, gate, output, held.min(output.weight.saturating_sub(given)));
            idle = if amount > 0 { 0 } else { idle + usize::from(given == 0) };
            given = (given + amount).min(MOST);
            if amount < held || given >= output.weight {
                (position, given) = (if position + 1 == outputs.len() { 0 } else { position + 1 }, 0);
            }
            visits += 1;
            if given == 0 && visits >= 2 * outputs.len() {
                visits = 0;
                self.skip_rounds(registers, gate, outputs);
            }
        }
        // An output without a limit would count for ever; all that matters is that it was partly served.
        let (graph, output) = (&self.context.model.graph, &outputs[position]);
        let is_unlimited = output.weight == MOST
            && graph.exprs.whole(graph.flows[gate.outputs[output.leg].flow].rate).is_some();
        let (at, served) = place_of(self, output);
        (registers[place[0]], registers[place[2]]) = (at, served);
        registers[place[1]] = if is_unlimited { given.min(1) } else { given } as i64;
    }

    /// Hands on whole rounds at once, so that the cost does not grow with the amount. It halves their number
    /// until all fit, and takes one back, as the last round decides the gate's place.
    #[inline(never)]
    fn skip_rounds(&mut self, registers: &mut Registers<'_>, gate: &Gate, outputs: &mut [Output]) {
        let mut round = 0u64;
        for output in &mut *outputs {
            output.has_room =
                self.fit(registers, &gate.outputs[output.leg].target, output.row, output.weight).0 > 0;
            round = round.saturating_add(if output.has_room { output.weight } else { 0 });
        }
        let mut rounds = (registers[gate.held] as u64).checked_div(round).unwrap_or(0);
        let open = outputs.iter().filter(|output| output.has_room);
        while rounds > 1 {
            let mut fits = |output: &&Output| {
                let wanted = rounds * output.weight;
                let fits =
                    self.fit(registers, &gate.outputs[output.leg].target, output.row, wanted).1.is_none();
                self.pass(registers, gate, output, if fits { wanted } else { 0 });
                fits
            };
            let served = open.clone().take_while(&mut fits).count();
            let undone = if served == open.clone().count() { 1 } else { rounds };
            for output in open.clone().take(served) {
                self.pass(registers, gate, output, (undone * output.weight).wrapping_neg());
            }
            if undone == 1 {
                // Those rounds would have reported each lack of room.
                for output in outputs.iter().filter(|output| !output.has_room && output.weight > 0) {
                    self.hand(registers, gate, output, 1);
                }
                return;
            }
            rounds /= 2;
        }
    }

    /// Shares out all that it holds at once. What finds no room is drawn again among the others, so each
    /// pass fills a target or is the last.
    #[inline(never)]
    fn serve_at_random(&mut self, registers: &mut Registers<'_>, gate: &Gate, outputs: &mut [Output]) {
        let (key, instance) =
            (self.context.model.graph.nodes[gate.node].handle, self.context.state.identity(self.row));
        let weight = |machine: &Self, registers: &Registers<'_>, output: &Output| {
            Real::from_bits((output.weight, machine.get(registers, gate.tallies[output.leg].0, output.row)))
        };
        for pass in 0.. {
            let mut undecided @ 1.. = registers[gate.held] as u64 else { return };
            // Weights are scaled by the greatest, as their sum might not be finite.
            let mut greatest = Real::default();
            for output in &mut *outputs {
                let (leg, weight) = (&gate.outputs[output.leg], weight(self, registers, output));
                let (room, shortage) =
                    self.fit(registers, &leg.target, output.row, weight.sign().is_gt().into());
                self.report_shortage(registers, leg, output.row, shortage);
                output.has_room = room > 0;
                greatest = if output.has_room && weight.order(greatest).is_gt() { weight } else { greatest };
            }
            let Some(last) = outputs.iter().rposition(|output| output.has_room) else { return };
            for output in &mut *outputs {
                let share = || weight(self, registers, output).divide(greatest).map_or(0.0, Real::to_f64);
                output.share = if output.has_room { share() } else { 0.0 };
            }
            let mut rest: f64 = outputs.iter().map(|output| output.share).sum();
            for (position, output @ &Output { share, .. }) in outputs[..=last].iter().enumerate() {
                let count = if position == last || (share > 0.0 && share >= rest) {
                    undecided
                } else if share > 0.0 && undecided > 0 {
                    let site = Site { key, instance }.nth((pass * outputs.len() + position) as u64);
                    self.moment().stream(site).successes(undecided, share / rest)
                } else {
                    0
                };
                self.hand(registers, gate, output, count);
                (undecided, rest) = (undecided - count, rest - share);
            }
        }
    }
}
