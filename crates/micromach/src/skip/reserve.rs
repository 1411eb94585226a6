//! The memory for skipping. It is sized ahead for the largest unit, up to a limit, and untouched until a look needs it.

use super::Skipper;
use crate::compile::Compiled;
use crate::error::Error;
use crate::exec::Code;
use crate::graph::TableId;
use crate::ir::parts::{CellKind, PartId};
use crate::ir::{Input, Op, Purpose};
use crate::memory::{make_room, zeroed};
use crate::state::State;

/// The rows of a unit's instances may have so many slots. If its reserves could need more, it gets only a few rows.
const MOST_SLOTS: usize = 1 << 16;
const FEW_ROWS: usize = 16;
/// Besides the largest unit, the journal has room for up to so many cells, and as many batches.
const MOST_KEPT: usize = 1 << 13;
/// A lap can have so many draws and additions to real pools, besides those of two steps.
const EXTRAS_PER_LAP: usize = 1 << 10;

/// What a unit has of each thing.
#[derive(Clone, Copy, Default)]
struct Size {
    slots: usize,
    inputs: usize,
    tracks: usize,
    wheels: usize,
    rolls: usize,
    additions: usize,
    entries: usize,
    errands: usize,
    queues: usize,
    batches: usize,
}

impl Size {
    /// `rows` tells how many rows of a table the unit has.
    fn of(
        model: &Compiled,
        code: &Code,
        state: &State,
        part: PartId,
        rows: impl Fn(TableId) -> usize,
    ) -> Self {
        let (parts, graph, mut size) = (&code.parts, &model.graph, Self::default());
        for task in &parts.tasks[part] {
            let copies = rows(task.deepest);
            size.slots += task.words as usize * copies.max(1);
            size.inputs += task.words as usize;
            match &code.function(task.function).1.insts[task.inst].op {
                Op::Settle { purpose: Purpose::Carry(_), .. } => size.wheels += copies,
                Op::Draw(_) => size.rolls += copies,
                Op::Serve(gate) if gate.place.is_none() => size.rolls += gate.outputs.len() * copies,
                Op::Recount(it) => size.additions += (it.inputs.len() + it.outputs.len()) * copies,
                Op::Contest(it) => {
                    size.entries = size.entries.max(it.moves.iter().map(|it| rows(it.table)).sum())
                }
                _ => {}
            }
        }
        for cell in &parts.cells[part] {
            size.tracks += rows(cell.table);
            if cell.kind == CellKind::Count && graph.nodes[cell.node].by > 1 {
                let most = rows(cell.table).saturating_mul(graph.nodes[cell.node].by as usize);
                // A few rows of a crowd get a generous share of its reserve, and not all of it.
                let reserve = state.batch_capacity(model, cell.node);
                let share = reserve.div_ceil(state.tables[cell.table].capacity().max(1) as usize);
                size.batches += most.min(reserve).min(MOST_KEPT.max(4 * share * rows(cell.table)));
            }
        }
        size.errands =
            parts.actions[part].iter().map(|&it| rows(graph.nodes[graph.actions[it].node].table)).sum();
        size.queues = parts.delays[part].iter().map(|&it| rows(graph.nodes[it].table)).sum();
        size
    }

    /// Combines two, thing by thing.
    fn with(self, other: Self, combine: fn(usize, usize) -> usize) -> Self {
        Self {
            slots: combine(self.slots, other.slots),
            inputs: combine(self.inputs, other.inputs),
            tracks: combine(self.tracks, other.tracks),
            wheels: combine(self.wheels, other.wheels),
            rolls: combine(self.rolls, other.rolls),
            additions: combine(self.additions, other.additions),
            entries: combine(self.entries, other.entries),
            errands: combine(self.errands, other.errands),
            queues: combine(self.queues, other.queues),
            batches: combine(self.batches, other.batches),
        }
    }

    fn is_small(&self) -> bool {
        self.slots + self.tracks + self.errands <= MOST_SLOTS
    }

    /// The most that a unit may have, if it can be any part or an instance's share of one.
    fn of_parts(model: &Compiled, code: &Code, state: &State) -> Self {
        let sizes = code.parts.tables.entries().map(|(part, &own)| {
            let size =
                |limit: usize| {
                    Self::of(model, code, state, part, |table| {
                        if table == own { 1 } else { rows(state, table, limit) }
                    })
                };
            Some(size(MOST_SLOTS)).filter(Self::is_small).unwrap_or_else(|| size(FEW_ROWS))
        });
        sizes.fold(Self::default(), |most, size| most.with(size, usize::max))
    }

    /// The same if it can be any parts together, with all their instances.
    fn of_joints(model: &Compiled, code: &Code, state: &State) -> Self {
        let sum = |limit: usize| {
            let size = |part| Self::of(model, code, state, part, |table| rows(state, table, limit));
            code.parts
                .tables
                .ids()
                .map(size)
                .fold(Self::default(), |sum, it| sum.with(it, usize::saturating_add))
        };
        let with_largest = || sum(FEW_ROWS).with(Self::of_parts(model, code, state), usize::saturating_add);
        Some(sum(MOST_SLOTS)).filter(Self::is_small).unwrap_or_else(with_largest)
    }
}

/// How many rows a table has room for, up to a limit.
fn rows(state: &State, table: TableId, limit: usize) -> usize {
    if table == TableId::TOP { 1 } else { (state.tables[table].capacity() as usize).min(limit) }
}

fn batch_capacity(model: &Compiled, state: &State) -> usize {
    model.wiring.slow_delays.iter().map(|&delay| state.batch_capacity(model, delay)).sum()
}

impl Skipper {
    /// Follows the delays that have outgrown their reserves.
    pub fn fit_if_outgrown(&mut self, model: &Compiled, code: &Code, state: &State) -> Result<(), Error> {
        if batch_capacity(model, state) > self.batch_capacity { self.fit(model, code, state) } else { Ok(()) }
    }

    /// Grows to match the code and the reserves.
    pub fn fit(&mut self, model: &Compiled, code: &Code, state: &State) -> Result<(), Error> {
        let (parts, mut most) = (&code.parts, Size::of_parts(model, code, state));
        if let Some(joint) = &mut self.joint {
            joint.fit(parts)?;
            most = most.with(Size::of_joints(model, code, state), usize::max);
        }
        let step = code.function(code.parts.step).1;
        let intervals =
            step.insts.iter().filter(|it| matches!(it.op, Op::Input { input: Input::Due(_), .. })).count();
        let with_extras = |count: usize| if count == 0 { 0 } else { 2 * count + EXTRAS_PER_LAP };
        let memory = &mut self.memory;
        if memory.bases.len() < parts.value_count() {
            memory.bases = zeroed(parts.value_count(), 1)?;
        }
        if memory.drifting.len() < parts.first_values.len() {
            memory.drifting = zeroed(parts.first_values.len(), 1)?;
        }
        // Without instances, each value has one slot.
        let has_rows = model.graph.tables.len() > 1;
        make_room(
            &mut memory.slots,
            if has_rows { most.slots } else { most.slots.min(parts.value_count()) },
        )?;
        make_room(&mut memory.inputs, most.inputs.min(parts.value_count()))?;
        make_room(&mut memory.pieces, parts.first_values.len())?;
        make_room(&mut memory.errands, most.errands)?;
        make_room(&mut memory.queues, most.queues)?;
        make_room(&mut memory.entries, most.entries)?;
        make_room(&mut memory.undo, 2 * most.tracks + 16)?;
        // Actions add to meters even where no flow is real.
        let additions = most.additions.max(usize::from(!model.graph.meters.is_empty()));
        memory.tracks.reserve(parts.numbers.count, most.tracks, with_extras(additions))?;
        memory.sources.reserve(most.wheels + intervals, with_extras(most.rolls), most.tracks)?;
        memory.history.reserve()?;

        let cells = state
            .tables
            .iter()
            .map(|rows| rows.cells.len() + 8 * rows.flags.len())
            .sum::<usize>()
            .min(MOST_KEPT);
        let [queues, batches] = [cells, MOST_KEPT].map(|it| if most.queues > 0 { it } else { 0 });
        self.journal.reserve([most.tracks, most.queues, most.batches], [cells, queues, batches])?;
        self.batch_capacity = batch_capacity(model, state);
        Ok(())
    }
}
