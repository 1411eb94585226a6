//! A unit is a part, or one instance's share of a part. Here are its values, each with a slot for every row.

use std::ops::Range;

use super::actions::Errand;
use super::cause::{Cause, Hindrance};
use super::course::{Course, Drift};
use super::delays::Queue;
use super::history::History;
use super::horizon::{Horizon, Limit};
use super::joint::Joint;
use super::lookout::Lookout;
use super::sources::Sources;
use super::tracks::{Tracks, read};
use crate::action::ActionMemory;
use crate::compile::{Compiled, Phase};
use crate::exec::{Code, Context, Engine};
use crate::graph::{ActionId, Id, NodeId, TableId};
use crate::ir::parts::{CellKind, Changing, PartId, Parts, Task};
use crate::ir::{Cell, Function, FunctionId, Leg, Role, ValueId};
use crate::state::{Row, State};

/// A step does something that only a step of the whole world may do.
#[derive(Clone, Copy, Debug)]
pub(super) struct Loud(pub Cause);

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Slot {
    pub course: Course,
    /// For how long that holds. It limits the horizon only once something with an effect uses the value.
    pub until: Limit,
    /// The tick in which it last changed.
    pub changed: u64,
    /// For its instruction: the tick in which that was worked out, or its wheel plus 1.
    pub note: u64,
}

/// The tasks that a unit has in one function, and the values that those need from outside.
#[derive(Clone, Debug)]
pub(super) struct Piece {
    pub function: FunctionId,
    pub tasks: Range<usize>,
    pub inputs: Range<usize>,
}

#[derive(Debug, Default)]
pub(super) struct Memory {
    pub slots: Vec<Slot>,
    /// For each value: the last binding that gave it slots, and the slot that it would have in row 0.
    pub bases: Vec<[u32; 2]>,
    pub binding: u32,
    pub pieces: Vec<Piece>,
    pub inputs: Vec<ValueId>,
    /// For each function, the last lap in which it read something that drifts.
    pub drifting: Vec<u64>,
    /// Counts the runs of pieces, laps and tried moves.
    pub tick: u64,
    pub tracks: Tracks,
    pub sources: Sources,
    pub errands: Vec<Errand>,
    pub queues: Vec<Queue>,
    pub history: History,
    /// The copies of a contest's moves, and what a tried move has overwritten.
    pub entries: Vec<(u32, u32)>,
    pub undo: Vec<(u32, Course)>,
}

/// What a part is made of.
#[derive(Clone, Copy)]
pub(super) struct Members<'a> {
    pub tasks: &'a [Task],
    pub actions: &'a [ActionId],
    pub cells: &'a [Changing],
    pub delays: &'a [NodeId],
}

impl<'a> Members<'a> {
    pub fn of(parts: &'a Parts, part: PartId) -> Self {
        let Parts { tasks, actions, cells, delays, .. } = parts;
        Self { tasks: &tasks[part], actions: &actions[part], cells: &cells[part], delays: &delays[part] }
    }
}

/// What is the same for all the units of a look.
#[derive(Clone, Copy, Debug)]
pub(super) struct Terms {
    /// Whether the game would hear of an event.
    pub is_heard: bool,
    /// What the memory budget is sure to have left, and what the batches of each unit may take from it.
    pub spare_budget: u64,
    pub batch_budget: u64,
}

pub(super) struct Unit<'a, 'c> {
    pub model: &'a Compiled,
    pub code: &'a Code,
    pub engine: &'a mut Engine,
    pub context: &'a mut Context<'c>,
    pub actions: &'a mut ActionMemory,
    pub memory: &'a mut Memory,
    pub terms: Terms,
    /// What a tool waits for, and whether this is the unit that has all which that reads.
    pub lookout: Option<&'a mut dyn Lookout>,
    pub looks_out: bool,
    /// The parts that a button reads, if the lookout is for that.
    pub joint: Option<&'a Joint>,
    pub tasks: &'a [Task],
    /// The top level, or the instance.
    pub root: Row,
    /// What a step of it costs of the caller's `work`.
    pub weight: u64,
    pub has_strays: bool,
    /// Whether a step reads a real amount that it may change, before its actions do.
    pub reads_reals: bool,
    /// Whether this step has changed or drawn anything, and whether an action has succeeded unforeseen in this lap.
    pub is_stirred: bool,
    pub is_odd: bool,

    /// The function at hand, and where its values start.
    pub ir: &'a Function,
    pub first_value: usize,
    /// The steps in a lap, the ticks in which it and the last began, and how many events had been dropped by then.
    pub period: u64,
    pub lap: u64,
    pub last_lap: u64,
    pub dropped: u64,
    /// The tick in which the step began, and the phase of the move at hand.
    pub step_tick: u64,
    pub phase: Phase,
    pub horizon: Horizon,
    /// The horizon outside the instruction at hand, if that has no effect; otherwise 0.
    pub outer_laps: u64,
    /// Whether it holds on to the very value of what changes now and then, where it might have bounded it.
    pub is_tight: bool,
    /// The laps over which it has bounded a number, if it has.
    pub blurred: Option<u64>,
    /// About how many nanoseconds it has taken.
    pub cost: u64,
}

/// Goes over the copies of some legs, each in its row.
pub(super) struct Copies<'a> {
    legs: &'a [Leg],
    outer: Row,
    /// How many copies of the first leg have come.
    done: u32,
}

impl<'a> Copies<'a> {
    #[inline(always)]
    pub fn next(&mut self, state: &State) -> Option<(&'a Leg, Row)> {
        loop {
            let (leg, rest) = self.legs.split_first()?;
            let rows = state.span(self.outer, leg.table);
            if self.done < rows.len() as u32 {
                self.done += 1;
                return Some((leg, Row { table: leg.table, index: rows.start + self.done - 1 }));
            }
            (self.legs, self.done) = (rest, 0);
        }
    }
}

impl<'a> Unit<'a, '_> {
    #[inline(always)]
    pub fn rows(&self, table: TableId) -> Range<u32> {
        if table == TableId::TOP { 0..1 } else { self.context.state.span(self.root, table) }
    }

    pub fn loud(&self, hindrance: Hindrance) -> Loud {
        Loud(Cause { hindrance, ..self.horizon.subject })
    }

    /// Gives each value and cell of a part its place. It fails if there is no room.
    pub fn bind(&mut self, part: PartId, root: Row) -> Result<(), Loud> {
        let (parts, too_large) = (&self.code.parts, Err(Loud(Hindrance::Size.anywhere())));
        let joint = self.joint.filter(|joint| joint.id() == part);
        let members = joint.map_or_else(|| Members::of(parts, part), Joint::members);
        (self.tasks, self.root, self.weight, self.has_strays) = (members.tasks, root, 1, false);
        (self.reads_reals, self.looks_out) =
            (false, self.joint.map(Joint::id).or(parts.lookout) == Some(part));
        let memory = &mut *self.memory;
        memory.binding = memory.binding.checked_add(1).unwrap_or_else(|| {
            memory.bases.fill([0; 2]);
            1
        });
        memory.slots.clear();
        memory.pieces.clear();
        memory.inputs.clear();
        memory.tracks.clear();
        memory.sources.clear();
        let mut first_task = 0;
        for tasks in self.tasks.chunk_by(|first, next| first.function == next.function) {
            let (function, first_input) = (tasks[0].function, self.memory.inputs.len());
            self.enter(function);
            let (ir, mut fits) = (self.ir, true);
            for task in tasks {
                ir.accesses(&ir.insts[task.inst].op, |value, _| fits &= self.bind_value(function, value));
                self.weight = self.weight.max(self.rows(task.deepest).len() as u64);
                self.cost += super::pace::TASK;
                if !fits {
                    return Err(Loud(Hindrance::Size.at(ir.insts[task.inst].span)));
                }
            }
            let inputs = first_input..self.memory.inputs.len();
            self.memory.pieces.push(Piece { function, tasks: first_task..first_task + tasks.len(), inputs });
            first_task += tasks.len();
        }
        for it in members.cells {
            let rows = self.rows(it.table);
            self.weight = self.weight.max(rows.len() as u64);
            self.has_strays |= it.kind == CellKind::Stray;
            if !self.memory.tracks.add(&parts.numbers, it, rows, self.context.state) {
                return too_large;
            }
        }
        self.cost += super::pace::SLOT * (self.memory.slots.len() + self.memory.tracks.all.len()) as u64;
        if self.bind_actions(members.actions) && self.bind_delays(members.delays) {
            Ok(())
        } else {
            too_large
        }
    }

    fn bind_value(&mut self, function: FunctionId, value: ValueId) -> bool {
        let (rows, memory) = (self.rows(self.ir.table(value)), &mut *self.memory);
        if memory.bases[self.first_value + value.index()][0] == memory.binding {
            return true;
        }
        for word in self.ir.words(value) {
            let first = memory.slots.len();
            if first + rows.len() > memory.slots.capacity() {
                return false;
            }
            memory.slots.resize(first + rows.len(), Slot::default());
            memory.bases[self.first_value + word.index()] =
                [memory.binding, (first as u32).wrapping_sub(rows.start)];
        }
        let has_cell = matches!(self.ir.values[value].role, Role::Variable(Some(_)));
        if has_cell || self.code.parts.fetcher(function, value).is_some() {
            memory.inputs.push(value);
        }
        true
    }

    pub fn is_bound(&self, value: ValueId) -> bool {
        self.memory.bases[self.first_value + value.index()][0] == self.memory.binding
    }

    pub fn enter(&mut self, function: FunctionId) {
        (self.ir, self.first_value) =
            (self.code.function(function).1, self.code.parts.first_values[function]);
    }

    /// The slot of a value that is no constant, as seen from its own row or one inside that.
    #[inline(always)]
    pub fn place(&self, value: ValueId, row: Row) -> usize {
        let index = match self.ir.table(value) {
            table if table == row.table => row.index,
            table => self.context.state.around(row, table).index,
        };
        self.memory.bases[self.first_value + value.index()][1].wrapping_add(index) as usize
    }

    /// A value, without heed of how long it holds.
    #[inline(always)]
    pub fn peek(&self, value: ValueId, row: Row) -> Course {
        self.ir.constant(value).map_or_else(|| self.memory.slots[self.place(value, row)].course, Course::from)
    }

    #[inline(always)]
    pub fn until(&self, value: ValueId, row: Row) -> u64 {
        if self.ir.constant(value).is_some() {
            u64::MAX
        } else {
            self.memory.slots[self.place(value, row)].until.laps
        }
    }

    #[inline(always)]
    pub fn get(&mut self, value: ValueId, row: Row) -> Course {
        if let Some(constant) = self.ir.constant(value) {
            return constant.into();
        }
        let slot = &self.memory.slots[self.place(value, row)];
        self.horizon.meet(&slot.until);
        slot.course
    }

    /// A constant stands for a result that nothing needs.
    #[inline(always)]
    pub fn set(&mut self, value: ValueId, row: Row, course: Course) {
        if self.ir.constant(value).is_some() {
            return;
        }
        let (place, tick) = (self.place(value, row), self.memory.tick);
        let slot = &mut self.memory.slots[place];
        if slot.course.now != course.now {
            slot.changed = tick;
        }
        slot.course = course;
        if self.horizon.laps() < self.outer_laps {
            slot.until = self.horizon.limit
        } else {
            slot.until.laps = u64::MAX
        }
    }

    /// Keeps a course at its present value.
    #[inline(always)]
    pub fn pin(&mut self, course: Course) -> i64 {
        match course.drift {
            Drift::None => {}
            Drift::Pulse(pulse) => self.memory.sources.pin(pulse.source),
            _ => self.horizon.close(),
        }
        course.now
    }

    #[inline(always)]
    pub fn pinned(&mut self, value: ValueId, row: Row) -> i64 {
        let course = self.get(value, row);
        self.pin(course)
    }

    #[inline(always)]
    pub fn load(&self, row: Row, cell: Cell) -> Course {
        self.memory.tracks.course(&self.code.parts.numbers, self.context.state, row, cell)
    }

    #[inline]
    pub fn store(&mut self, row: Row, cell: Cell, value: i64) {
        if read(self.context.state, row, cell) == value {
            return;
        }
        self.is_stirred = true;
        match cell {
            Cell::Flag(flag) => self.context.state.set_flag(row, flag, value != 0),
            Cell::Column(column) => {
                *self.context.state.cell_mut(row, column as usize) = value;
                self.engine.touch(row.table, column as usize);
            }
        }
    }

    /// The track of a variable's cell.
    #[inline]
    pub fn track_of(&self, variable: ValueId, row: Row) -> Option<u32> {
        let Role::Variable(Some(cell)) = self.ir.values[variable].role else { return None };
        self.memory.tracks.find(
            &self.code.parts.numbers,
            self.context.state.around(row, self.ir.table(variable)),
            cell,
        )
    }

    /// It goes leg by leg, so it fails for the copies of one written edge, which go instance by instance.
    pub fn copies<'l>(&self, legs: &'l [Leg], row: Row) -> Result<Copies<'l>, Loud> {
        let place = |leg: &Leg| self.model.graph.flows[leg.flow].place;
        match legs.windows(2).any(|pair| pair[0].table != row.table && place(&pair[0]) == place(&pair[1])) {
            true => Err(self.loud(Hindrance::Spread)),
            false => Ok(Copies { legs, outer: row, done: 0 }),
        }
    }
}
