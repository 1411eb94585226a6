//! A model's IR, made ready to run. It never changes, and worlds share it.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use super::native::Linked;
use super::routine::{Needs, Routine};
use crate::action::Routes;
use crate::compile::{ActorId, Books, Compiled, Lists};
use crate::graph::{Id, IdVec, MeterId, NodeId, Span, TableId};
use crate::hash::Map;
use crate::ir::action::Trees;
use crate::ir::lower::{Job, Module, Requests, lower};
use crate::ir::parts::{Parts, Roots};
use crate::ir::{Cell, Function, FunctionId, Op};
use crate::options::Policy;
use crate::state::State;

#[derive(Debug)]
pub struct Code {
    pub policy: Policy,
    /// The last kind of step that it has.
    pub(super) most: Requests,
    /// The parts of its quiet step.
    pub parts: Parts,
    /// The nodes that can act.
    pub actors: Vec<NodeId>,
    pub routines: IdVec<FunctionId, Routine>,
    /// These five are the [`Module`]'s.
    pub(super) steps: Vec<(FunctionId, IdVec<TableId, Vec<u8>>)>,
    pub(super) firings: Map<ActorId, FunctionId>,
    pub(super) any_wave: Option<FunctionId>,
    pub(super) assertions: Vec<(TableId, FunctionId)>,
    pub(super) ends: Option<FunctionId>,
    pub actions: Trees,
    /// The first value of every register of every routine.
    pub(super) registers: Vec<i64>,
    pub(super) needs: Needs,
    /// The cells that checks read. They are numbered on from the functions.
    pub(super) cells: Map<(TableId, Cell), u32>,
    /// The checks that read each function's results, and each of those cells.
    pub(super) dependents: Lists<FunctionId, u32>,
    pub(super) books: Arc<Books>,
    /// The runs of columns in which the quiet step counts for totals.
    pub(crate) step_counts: Vec<Range<usize>>,
    /// What runs in the interpreter's place, once the game has handed it over.
    pub(super) native: OnceLock<Linked>,
    /// The commands that native code may ask for. They are listed beforehand, so that linking needs no memory.
    pub(super) routes: Routes,
}

impl Code {
    /// `most` is the last kind of step that it needs.
    pub fn new(model: &Compiled, policy: Policy, most: Requests) -> Self {
        let Module { functions, steps, firings, any_wave, assertions, ends } = lower(model, policy, most);
        let mut registers = Vec::with_capacity(functions.iter().map(|(_, it)| it.values.len() + 1).sum());
        let (mut routines, mut needs) = (IdVec::with_capacity(functions.len()), Needs::new(model));
        for (job, function) in functions.into_vec() {
            routines.push(Routine::new(job, function, &routines, &mut registers, &mut needs));
        }

        let (count, mut cells, mut readers) = (routines.len() as u32, Map::default(), Vec::new());
        let is_check = |routine: &Routine| matches!(routine.job, Job::Check { .. });
        for (check, routine) in (0..).zip(routines.iter_mut()).filter(|(_, routine)| is_check(routine)) {
            let number = |cell| {
                let next = count + cells.len() as u32;
                *cells.entry(cell).or_insert(next)
            };
            routine.checked_cells = routine.loaded_cells().map(number).collect();
            let read = routine.checked_cells.iter().map(|&cell| FunctionId(cell));
            readers.extend(
                read.chain(routine.recalls.iter().map(|recall| recall.function)).map(|read| (read, check)),
            );
        }
        for routine in routines.iter_mut().filter(|routine| !is_check(routine) && !cells.is_empty()) {
            routine.checked_cells =
                routine.stored_cells().filter_map(|cell| cells.get(&cell).copied()).collect();
        }
        for routine in routines.iter_mut().filter(|_| !model.graph.meters.is_empty()) {
            routine.meters = routine.find_meters(model);
            routine.fillable_counts = routine.find_fillable_counts(model);
        }
        let dependents = Lists::new(routines.len() + cells.len(), readers);
        let mut can_act = model.graph.nodes.map(|_| false);
        for inst in routines.iter().flat_map(|routine| &routine.ir.insts) {
            if let Op::Acted { node, .. } = inst.op {
                can_act[node] = true;
            }
        }
        let actors = can_act.ids().filter(|&node| can_act[node]).collect();
        let roots = Roots {
            functions: routines.iter().map(|it| (&it.job, &it.ir)).collect(),
            step: steps[0].0,
            covered: &steps[0].1,
            checks: assertions.iter().map(|it| it.1).chain(ends).collect(),
        };
        Self {
            policy,
            most,
            parts: Parts::new(model, &roots),
            actions: Trees::new(model),
            books: Arc::clone(&model.layout.books),
            step_counts: routines[steps[0].0].find_step_counts(model),
            actors,
            routines,
            steps,
            firings,
            any_wave,
            assertions,
            ends,
            registers,
            needs,
            cells,
            dependents,
            native: OnceLock::new(),
            routes: Routes::new(model),
        }
    }

    /// The place of the first step that allows for a state's requests.
    pub fn first_step_for(&self, state: &State) -> Option<usize> {
        let allows = |covered: &IdVec<TableId, Vec<u8>>| {
            state.tables.entries().all(|(table, rows)| {
                let strays = |(column, &covered): (usize, &u8)| {
                    rows.flag_column(column).iter().fold(0, |all, &it| all | it) & !covered
                };
                match table.index() {
                    0 => {
                        rows.flags
                            .iter()
                            .zip(&covered[table])
                            .fold(0, |all, (&flags, &it)| all | (flags & !it))
                            == 0
                    }
                    _ => covered[table].iter().enumerate().all(|column| strays(column) == 0),
                }
            })
        };
        self.steps.iter().position(|(_, covered)| allows(covered))
    }

    /// The step that is taken while no request waits.
    pub fn quiet_step(&self) -> &Routine {
        &self.routines[self.steps[0].0]
    }

    /// Whether the engine must hear of a change in a column, as some check reads it or it is a meter's.
    pub fn is_checked(&self, table: TableId, column: u32) -> bool {
        self.cells.contains_key(&(table, Cell::Column(column))) || self.meter_at(table, column).is_some()
    }

    #[inline(always)]
    pub(super) fn meter_at(&self, table: TableId, column: u32) -> Option<MeterId> {
        self.books.meter_at(column as usize).filter(|_| table == TableId::TOP)
    }

    /// How the expressions of each action are worked out.
    pub fn list_actions(&self, model: &Compiled, line_of: &dyn Fn(Span) -> u32) -> String {
        self.actions.listing(model, line_of)
    }

    /// Each function with what it is for.
    pub fn functions(&self) -> impl Iterator<Item = (&Job, &Function)> {
        self.routines.iter().map(|routine| (&routine.job, &routine.ir))
    }
}
