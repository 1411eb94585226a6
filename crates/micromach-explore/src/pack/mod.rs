//! A state as a few words, which are equal exactly when two states have the same future.
//!
//! The numbers and tags of instances, the count of waves and the requests of `auto` nodes are left
//! out. So is how often an action has succeeded, as every value of its dice is explored. The step's
//! number is kept as the phase of the model's [`Clock`], and a delay by the waits that remain.
//!
//! In a *flat* model, with no instance pools or long delays, each bit has a fixed place: first the
//! bounded fields, then the low byte of every other field, then the second byte of each, and so on.
//! Zeros at the end are left out, so small amounts take little room. Other states are a stream.

pub(crate) mod bits;
mod fields;
mod shift;

use std::collections::HashSet;

use fields::{Field, Slot};
pub(crate) use fields::{LONGEST_SHORT_DELAY, Owner};
use micromach::Program;
use micromach::tooling::graph::{Expr, IdVec, NodeId, TableId};
use micromach::tooling::model::{self, Compiled};
use micromach::tooling::reading::{Row, State};
use micromach::tooling::storage::{self, TableLayout};
pub(crate) use shift::Shift;

use crate::{Clock, Limit};
use bits::{Reader, Writer, trimmed};

#[derive(Debug)]
pub(crate) struct Packer {
    program: Program,
    tables: IdVec<TableId, Vec<Field>>,
    long_delays: Vec<NodeId>,
    /// Without one, the step's number is kept whole.
    clock: Option<Clock>,
    step_bits: u32,
    flat: Option<Flat>,
}

/// The places of a flat model's bits. The step's number comes first.
#[derive(Debug)]
pub(crate) struct Flat {
    pub(crate) fields: Vec<Placed>,
    step_bits: u32,
    /// How far apart the bytes of a field without a bound lie, in bits.
    plane: usize,
}

/// A field of a flat model, with the place of its first bit.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Placed {
    pub(crate) field: Field,
    position: usize,
}

impl Packer {
    /// A packer for all that can follow from `start`, or without one, for any state.
    pub(crate) fn new(program: &Program, start: Option<&State>) -> Self {
        let model = model::compiled(program);
        let tables = fields::of_tables(model, start);
        let is_long = |&delay: &NodeId| model.graph.nodes[delay].by > LONGEST_SHORT_DELAY;
        let long_delays: Vec<_> = model.wiring.slow_delays.iter().copied().filter(is_long).collect();
        let clock = Clock::of(&model.graph);
        let step_bits = clock.map_or(u64::BITS, |clock| fields::bits_for(clock.last()));
        let flat = (tables.len() == 1 && long_delays.is_empty())
            .then(|| Flat::new(&tables[TableId::TOP], step_bits));
        Self { program: program.clone(), tables, long_delays, clock, step_bits, flat }
    }

    pub(crate) fn program(&self) -> &Program {
        &self.program
    }

    pub(crate) fn flat(&self) -> Option<&Flat> {
        self.flat.as_ref()
    }

    pub(crate) fn keeps_all_of_now(&self) -> bool {
        self.clock.is_none() && model::compiled(&self.program).graph.exprs.all().contains(&Expr::Now)
    }

    /// What is kept of a step's number.
    #[inline]
    fn phase(&self, step: u64) -> u64 {
        self.clock.map_or(step, |clock| clock.phase(step))
    }

    /// The first word of a state that follows this one by a step, with nothing in it but the step's number.
    #[inline]
    pub(crate) fn next_phase(&self, words: &[u64]) -> u64 {
        match self.step_bits {
            0 => 0,
            count => self.phase(bits::get(words, 0, count).wrapping_add(1)),
        }
    }

    /// Replaces `words` by some fields of a flat model's state.
    pub(crate) fn pack_fields(&self, state: &State, fields: &[Placed], words: &mut Vec<u64>) {
        words.clear();
        if let Some(flat) = &self.flat {
            flat.pack(model::compiled(&self.program), state, fields, words);
        }
    }

    /// Replaces a flat model's state by one that has the step's number and some fields, and is otherwise 0.
    pub(crate) fn unpack_fields(
        &self,
        words: &[u64],
        fields: &[Placed],
        state: &mut State,
    ) -> Result<(), Limit> {
        (state.step, state.waves) = (bits::get(words, 0, self.step_bits), 0);
        storage::blank_rows(state, TableId::TOP, 1)?;
        if let Some(flat) = &self.flat {
            flat.unpack(model::compiled(&self.program), trimmed(words), fields, state)?;
        }
        Ok(())
    }

    /// Replaces `words` by a state.
    pub(crate) fn pack(&self, state: &State, words: &mut Vec<u64>) {
        let model = model::compiled(&self.program);
        words.clear();
        let mut writer = Writer { words, position: 0 };
        writer.fixed(self.phase(state.step), self.step_bits);
        if let Some(flat) = &self.flat {
            return flat.pack(model, state, &flat.fields, words);
        }
        state.tables.iter().skip(1).for_each(|rows| writer.unbounded(rows.len.into()));
        for (table, fields) in self.tables.entries().filter(|(_, fields)| !fields.is_empty()) {
            for (row, field) in state.rows(table).flat_map(|row| fields.iter().map(move |it| (row, it))) {
                match (read(model, state, row, field), field.bits) {
                    (value, Some(bits)) => writer.fixed(value, bits),
                    (value, None) => writer.unbounded(value),
                }
            }
        }
        for &delay in &self.long_delays {
            for row in state.rows(model.graph.nodes[delay].table) {
                for batch in state.batches(model, delay, row) {
                    writer.unbounded(batch.wait.into());
                    writer.unbounded(batch.amount as u64);
                }
                writer.unbounded(0);
            }
        }
    }

    /// Replaces a state that is in no world. Its instances are numbered from 1.
    pub(crate) fn unpack(&self, words: &[u64], state: &mut State) -> Result<(), Limit> {
        if let Some(flat) = &self.flat {
            return self.unpack_fields(words, &flat.fields, state);
        }
        let (model, mut reader) = (model::compiled(&self.program), Reader { words, position: 0 });
        (state.step, state.waves) = (reader.fixed(self.step_bits), 0);
        storage::blank_rows(state, TableId::TOP, 1)?;

        for table in self.tables.ids().skip(1) {
            storage::blank_rows(state, table, reader.unbounded() as u32)?;
        }
        let mut served = Vec::new();
        for (table, fields) in self.tables.entries().filter(|(_, fields)| !fields.is_empty()) {
            for (row, field) in state.rows(table).flat_map(|row| fields.iter().map(move |it| (row, it))) {
                let value = if let Some(bits) = field.bits { reader.fixed(bits) } else { reader.unbounded() };
                match field.slot {
                    Slot::Served(gate) => served.push((gate, row, value as u32)),
                    _ => write(model, state, row, field, value)?,
                }
            }
        }
        for &delay in &self.long_delays {
            for row in state.rows(model.graph.nodes[delay].table) {
                while let wait @ 1.. = reader.unbounded() {
                    state.hold_back(model, delay, row, wait as u32, reader.unbounded() as i64)?;
                }
            }
        }
        number_instances(model, state);
        served.into_iter().for_each(|(gate, row, rank)| serve_rank(model, state, gate, row, rank));
        Ok(())
    }
}

impl Flat {
    fn new(fields: &[Field], step_bits: u32) -> Self {
        let (bounded, unbounded): (Vec<Field>, Vec<Field>) = fields.iter().partition(|it| it.bits.is_some());
        let mut end = step_bits as usize;
        let place = |&field: &Field| {
            let position = end;
            end += field.bits.unwrap_or(8) as usize;
            Placed { field, position }
        };
        Self {
            fields: bounded.iter().chain(&unbounded).map(place).collect(),
            step_bits,
            plane: 8 * unbounded.len(),
        }
    }

    pub(crate) fn fields_of(&self, owners: &HashSet<Owner>) -> Vec<Placed> {
        self.fields.iter().filter(|placed| owners.contains(&placed.field.owner)).copied().collect()
    }

    #[inline(always)]
    fn get(&self, words: &[u64], Placed { field, position }: &Placed) -> u64 {
        let mut value = bits::get(words, *position, field.bits.unwrap_or(8));
        if field.bits.is_none() {
            for byte in (1..8).take_while(|byte| position + byte * self.plane < 64 * words.len()) {
                value |= bits::get(words, position + byte * self.plane, 8) << (8 * byte);
            }
        }
        value
    }

    /// Flips those bits of a field that are set in `value`.
    #[inline(always)]
    fn flip(&self, words: &mut Vec<u64>, &Placed { field, mut position }: &Placed, mut value: u64) {
        while field.bits.is_none() && value > 0xff {
            bits::flip(words, position, value & 0xff);
            (value, position) = (value >> 8, position + self.plane);
        }
        bits::flip(words, position, value);
    }

    /// The bits that some fields can take, and perhaps those of the step's number.
    pub(crate) fn mask(&self, fields: &[Placed], with_step: bool) -> Vec<u64> {
        let mut words = Vec::new();
        bits::flip(&mut words, 0, if with_step { bits::mask(self.step_bits) } else { 0 });
        for &Placed { field, position } in fields {
            match field.bits {
                Some(count) => bits::flip(&mut words, position, bits::mask(count)),
                None => (0..8).for_each(|byte| bits::flip(&mut words, position + byte * self.plane, 0xff)),
            }
        }
        words
    }

    /// Adds some of a state's fields to `words`.
    #[inline]
    fn pack(&self, model: &Compiled, state: &State, fields: &[Placed], words: &mut Vec<u64>) {
        for placed in fields {
            self.flip(words, placed, read(model, state, Row::TOP, &placed.field));
        }
    }

    fn unpack(
        &self,
        model: &Compiled,
        words: &[u64],
        fields: &[Placed],
        state: &mut State,
    ) -> Result<(), Limit> {
        for placed in fields {
            write(model, state, Row::TOP, &placed.field, self.get(words, placed))?;
        }
        Ok(())
    }
}

#[inline]
fn read(model: &Compiled, state: &State, row: Row, field: &Field) -> u64 {
    let value = match field.slot {
        Slot::Cell(column) => state.cell(row, column),
        Slot::Flag(flag) => state.flag(row, flag).into(),
        Slot::Ripening(delay, wait) => {
            state.batches(model, delay, row).find(|batch| batch.wait == wait).map_or(0, |batch| batch.amount)
        }
        Slot::Served(gate) => served_rank(model, state, gate, row).0,
        Slot::Given(gate) => served_rank(model, state, gate, row).1,
    };
    value.wrapping_sub(field.least) as u64
}

#[inline]
fn write(model: &Compiled, state: &mut State, row: Row, field: &Field, value: u64) -> Result<(), Limit> {
    let value = field.least.wrapping_add_unsigned(value);
    match field.slot {
        Slot::Cell(column) => *state.cell_mut(row, column) = value,
        Slot::Flag(flag) => state.set_flag(row, flag, value != 0),
        Slot::Ripening(..) if value == 0 => {}
        Slot::Ripening(delay, wait) => state.hold_back(model, delay, row, wait, value)?,
        Slot::Given(gate) => *state.cell_mut(row, model.layout.nodes[gate].given()) = value,
        Slot::Served(_) => unreachable!("a rank becomes a serial once the instances are numbered"),
    }
    Ok(())
}

/// The table of the output that a gate is at, if that stands for one in each instance.
fn served_table(model: &Compiled, state: &State, gate: NodeId, row: Row) -> Option<TableId> {
    let output = state.cell(row, model.layout.nodes[gate].output()) as usize;
    Some(model.graph.flows[*model.wiring.outputs[gate].get(output)?].table)
        .filter(|&table| table != row.table)
}

/// The rank of the instance that a gate serves next, and what it has given to it.
fn served_rank(model: &Compiled, state: &State, gate: NodeId, row: Row) -> (i64, i64) {
    let columns = model.layout.nodes[gate];
    let (served, given) = (state.cell(row, columns.served()), state.cell(row, columns.given()));
    let Some(table) = served_table(model, state, gate, row) else { return (0, given) };
    let serials = state.inside(row, table).map(|row| state.cell(row, TableLayout::SERIAL)).zip(0..);
    match serials.filter(|&(serial, _)| serial >= served).min() {
        Some((serial, rank)) => (rank, if serial == served { given } else { 0 }),
        None => (state.span(row, table).len() as i64, 0),
    }
}

fn serve_rank(model: &Compiled, state: &mut State, gate: NodeId, row: Row, rank: u32) {
    if let Some(table) = served_table(model, state, gate, row) {
        let index = state.span(row, table).nth(rank as usize).unwrap_or(state.tables[table].len);
        *state.cell_mut(row, model.layout.nodes[gate].served()) = i64::from(index) + 1;
    }
}

fn number_instances(model: &Compiled, state: &mut State) {
    for (id, table) in model.graph.tables.entries() {
        let Some(pool) = table.pool else { continue };
        state.tables[id].made = state.tables[id].len.into();
        for row in state.rows(id) {
            let made = state.cell_mut(state.parent(row), model.layout.nodes[pool].made());
            *made += 1;
            let number = *made;
            *state.cell_mut(row, TableLayout::SERIAL) = i64::from(row.index) + 1;
            if table.depth > 1 {
                *state.cell_mut(row, TableLayout::NUMBER) = number;
            }
        }
    }
}
