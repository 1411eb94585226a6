//! Steps all instances of a pool together, as columns.

mod kernels;
mod lane;
mod lottery;
pub mod ops;
mod pass;
mod ranges;
mod tier;

pub use lottery::{Entrant, EntrantEnd, Lottery, Urn};
pub use ops::Pass;
use ops::{Claim, Column, Lanes, MOST_ENDS, Op, Scalar};
pub use pass::Bench;
use ranges::{Range, Verdict};
pub use tier::Tier;

use super::top::Context;
use super::top::ops::{Bit, Top};
use crate::compile::ActorId;
use crate::error::Error;
use crate::graph::{ExprId, FlowId, TableId};
use crate::hash::Map;
use crate::world::State;
use crate::world::draw::Site;
use crate::world::eval::{Asking, Eval, EvalMemory};
use crate::world::memory::zeroed;

/// What the rows of a step may add to the top level's amounts, in all.
pub const HEADROOM: i64 = 1 << 62;

/// The step of one instance table.
#[derive(Debug)]
pub struct Crowd {
    pub table: TableId,
    /// Every operation of its passes, once, with lanes that are never used twice.
    pub program: Vec<Step>,
    /// The columns and registers whose bounds decide the width of its lanes.
    pub inputs: Vec<Input>,
    pub input_indices: Map<Input, u32>,
    pub formulas: Vec<ColumnFormula>,
    pub result_columns: usize,
    pub claims: Vec<Claim>,
    /// For each column of tickets, what is first stored in it.
    pub tickets: Vec<Lanes>,
}

#[derive(Clone, Copy, Debug)]
pub struct Step {
    pub op: Op,
    pub out: Lanes,
    /// The index of the input that it reads, if any.
    pub input: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Input {
    Column(Column),
    Scalar(Scalar),
}

/// An expression that is left to the evaluator, a row at a time.
#[derive(Clone, Copy, Debug)]
pub struct ColumnFormula {
    pub wanted: Wanted,
    /// It gives 0 unless this holds and, if there is one, the actor is asked.
    pub given: Bit,
    pub asked: Option<ActorId>,
    /// The column of its results. The next remainders of a `carry` flow are in the one after.
    pub column: usize,
}

#[derive(Clone, Copy, Debug)]
pub enum Wanted {
    Rate(FlowId),
    Truth(ExprId),
    Whole(ExprId),
}

/// What a world needs to step a crowd.
#[derive(Debug, Default)]
pub struct CrowdMemory {
    capacity: usize,
    results: Vec<i64>,
    tickets: Vec<i32>,
    /// For each column of tickets, the first byte of each row's lot.
    buckets: Vec<u8>,
    supplies: Vec<[kernels::Supply; MOST_ENDS]>,
    input_ranges: Vec<Range>,
    /// The bounds that the last step left its columns in, and the table's count of edits after it.
    stored_ranges: Vec<Range>,
    edits: Option<u64>,
    ranges: Vec<Range>,
    /// It holds while `input_ranges` stay as they are.
    verdict: Option<Verdict>,
}

impl CrowdMemory {
    pub fn new(crowd: &Crowd, capacity: usize) -> Result<Self, Error> {
        Ok(Self {
            capacity,
            results: zeroed(crowd.result_columns, capacity)?,
            tickets: zeroed(crowd.tickets.len(), capacity)?,
            buckets: zeroed(crowd.tickets.len(), capacity)?,
            supplies: zeroed(crowd.claims.len(), 1)?,
            input_ranges: zeroed(crowd.inputs.len(), 1)?,
            ranges: zeroed(crowd.program.last().map_or(0, |step| step.out.0 as usize + 1), 1)?,
            stored_ranges: zeroed(crowd.inputs.len(), 1)?,
            edits: None,
            verdict: None,
        })
    }
}

impl Crowd {
    /// Evaluates its formulas on the state at the start of the step.
    pub fn evaluate(
        &self,
        state: &State,
        own: &mut CrowdMemory,
        memory: &mut EvalMemory,
        context: &mut Context<'_>,
    ) {
        let (model, mut eval) = (context.model, Eval::resume(context.model, state, Asking::Step, memory));
        let moment = context.moment();
        for &ColumnFormula { wanted, given, asked, column } in &self.formulas {
            let is_given = state.tables[TableId::TOP].flags[given.0 as usize] == 1;
            for row in state.rows(self.table) {
                let cell = column * own.capacity + row.index as usize;
                let is_needed = is_given
                    && asked.is_none_or(|actor| {
                        eval.is_asked(actor, state.around(row, model.wiring.actors[actor].table))
                    });
                let faults;
                (own.results[cell], faults) = match wanted {
                    _ if !is_needed => Default::default(),
                    Wanted::Whole(expr) => eval.whole(expr, row),
                    Wanted::Truth(expr) => {
                        let (holds, faults) = eval.is_true(expr, row);
                        (-i64::from(holds), faults)
                    }
                    Wanted::Rate(flow) => {
                        let draws = || {
                            moment.stream(Site {
                                key: model.wiring.flow_keys[flow],
                                instance: state.identity(row),
                            })
                        };
                        let (rate, faults) = eval.flow_rate(flow, row, draws);
                        if model.graph.flows[flow].carry {
                            own.results[cell + own.capacity] = rate.remainder;
                        }
                        (rate.amount as i64, faults)
                    }
                };
                context.gave_up |= !faults.is_empty();
            }
        }
    }

    /// Chooses the width of its lanes. Gives the most that it can add to the top level, unless no width will do.
    pub fn size_up(&self, state: &mut State, own: &mut CrowdMemory, tier: Tier, step: u64) -> Option<u64> {
        let is_untouched = own.edits.take() == Some(state.tables[self.table].edits);
        for ((input, known), stored) in
            self.inputs.iter().zip(&mut own.input_ranges).zip(&mut own.stored_ranges)
        {
            let rows = &state.tables[self.table];
            let range = match *input {
                Input::Scalar(scalar) => {
                    let value = Top::of(state).scalar(scalar);
                    Range::around(value, value)
                }
                Input::Column(Column::Cells(_)) if is_untouched => *stored,
                Input::Column(column) => {
                    let cells = match column {
                        Column::Results(column) => &own.results[column * own.capacity..][..rows.len as usize],
                        _ => rows.column(column.cells(step)),
                    };
                    Range::of_lanes(tier, cells)
                }
            };
            *stored = range;
            if std::mem::replace(known, range) != range {
                own.verdict = None;
            }
        }
        let verdict =
            *own.verdict.get_or_insert_with(|| ranges::judge(self, &own.input_ranges, &mut own.ranges));
        verdict.width.and(verdict.heaviest_row.checked_mul(state.tables[self.table].len.into()))
    }
}

impl Column {
    /// Which of the table's own columns it is.
    #[inline(always)]
    fn cells(self, step: u64) -> usize {
        match self {
            Self::Ring(columns, by) => columns.entered(step, by),
            Self::Cells(column) | Self::Flags(column) | Self::Results(column) | Self::Tickets(column) => {
                column
            }
        }
    }
}

impl Top<'_> {
    #[inline(always)]
    fn scalar(&self, scalar: Scalar) -> i64 {
        match scalar {
            Scalar::Constant(value) => value,
            Scalar::Reg(reg) => self[reg],
            Scalar::Bit(bit) => -i64::from(self[bit]),
        }
    }
}
