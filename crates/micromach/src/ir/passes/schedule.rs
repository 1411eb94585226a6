//! Puts instructions into as few regions as will do.
//!
//! Regions come in rounds: the top level, then each table's vector region and its scalar one. An
//! instruction with an effect goes in the first region that follows all that it depends on. It can share
//! a region with those only if what they share lies within each row. One without an effect goes where
//! it is needed, and if it is cheap, in each such place, so that little must be kept between regions.

use smallvec::SmallVec;

use crate::compile::Compiled;
use crate::graph::{IdVec, TableId};
use crate::hash::Map;
use crate::ir::builder::Builder;
use crate::ir::{Access, Cell, Function, Inst, InstId, Move, Op, Region, Role, ValueId};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Position {
    round: u32,
    table: TableId,
    is_scalar: bool,
}

impl Position {
    /// Moves it to a later round if it must follow `other`, or may be that very region.
    fn follow(&mut self, other: Self, may_share: bool) {
        let beside = Self { round: other.round, ..*self };
        self.round =
            self.round.max(other.round + u32::from(beside < other || (beside == other && !may_share)));
    }
}

/// Why an instruction of an instance table needs a region that takes one row at a time, if it does.
pub(crate) fn is_scalar(function: &Function, inst: &Inst) -> Option<&'static str> {
    let mut reason = match inst.op {
        _ if inst.table == TableId::TOP => return None,
        Op::ServeCopies(_) => Some("copies of its gate share a target"),
        Op::EvaluateRate { .. } => Some("it draws inside a sum"),
        Op::Evaluate { .. } => Some("its sum reads an argument or another instance"),
        Op::Fold(_) => Some("it finds a product, the least or the greatest"),
        Op::StartFigures(_) | Op::Recount(_) => Some("its pool is real"),
        ref op if op.moves().iter().any(Move::has_figures) => Some("its pool is real"),
        Op::Every { .. } => {
            Some("the faults of a condition count only up to the first row in which it is false")
        }
        Op::Refuse { .. } | Op::Try(_) => Some("it may refuse the firing"),
        _ => None,
    };
    function.accesses(&inst.op, |value, access| match function.table(value) {
        table if table > inst.table => reason = Some("it goes over the instances inside"),
        table if table != TableId::TOP && table < inst.table && access != Access::Read => {
            reason = Some("it changes the instance around");
        }
        _ => {}
    });
    reason.or(goes_deeper(inst).then_some("it goes over the instances inside"))
}

/// Whether it visits the rows of deeper tables, even if it has no operand there.
fn goes_deeper(inst: &Inst) -> bool {
    let tried = if let Op::Try(trial) = &inst.op { &trial.legs[..] } else { &[] };
    let (moved, served) =
        (inst.op.moves().iter().map(|it| &it.legs[..]), inst.op.gates().iter().map(|it| &it.outputs[..]));
    moved.chain(served).flatten().chain(tried).any(|leg| leg.table != inst.table)
}

pub(super) fn run(model: &Compiled, code: &mut Builder) {
    let function = &mut code.function;
    if function.insts.iter().all(|inst| inst.table == TableId::TOP && !inst.op.evaluates()) {
        function.regions =
            vec![Region { table: TableId::TOP, is_scalar: true, insts: function.insts.ids().collect() }];
        return;
    }
    let mut placed = place(function, &earliest(model, function));
    placed.sort_unstable();
    let regions = placed.chunk_by(|first, second| first.0 == second.0).map(|run| {
        let Position { table, is_scalar, .. } = run[0].0;
        Region { table, is_scalar, insts: run.iter().map(|&(_, inst)| inst).collect() }
    });
    function.regions = regions.collect();
}

/// The first position that each instruction can have.
struct Earliest {
    positions: IdVec<InstId, Position>,
    /// The instruction that gives each value, if that can be moved to where the value is needed.
    movable: IdVec<ValueId, Option<InstId>>,
    /// Where each cell is first changed.
    first_stores: Map<(TableId, Cell), Position>,
}

fn earliest(model: &Compiled, function: &Function) -> Earliest {
    let mut found = Earliest {
        positions: IdVec::default(),
        movable: function.values.map(|_| None),
        first_stores: Map::default(),
    };
    let (mut written, mut read) =
        (function.values.map(|_| None::<Position>), function.values.map(|_| None::<Position>));
    // Until a table has changed, its effects wait for the answers to what it has asked further out, so that asking stores nothing.
    let (mut answered, mut has_changed) =
        (model.graph.tables.map(|_| None), model.graph.tables.map(|_| false));
    let (mut refusal, mut last_end) = (None, None);
    let evaluates = function.insts.iter().any(|inst| inst.op.evaluates());

    for (id, inst) in function.insts.entries() {
        let (table, op) = (inst.table, &inst.op);
        let mut position = Position {
            round: 0,
            table,
            is_scalar: table == TableId::TOP || is_scalar(function, inst).is_some(),
        };
        let mut is_movable = op.is_pure() && !position.is_scalar;
        function.accesses(op, |value, access| {
            let may_share = function.table(value) >= table;
            let before = written[value].max(read[value].filter(|_| access != Access::Read));
            before.inspect(|&before| position.follow(before, may_share));
            is_movable &= !function.is_variable(value) || (access == Access::Write && before.is_none());
        });
        if !op.is_pure() {
            // The loads of the first round, and the evaluator, see the rows as they were.
            position.round = position.round.max(u32::from(evaluates || goes_deeper(inst)));
            let ends = last_end.filter(|_| matches!(op, Op::Resize { .. }));
            for before in [refusal, ends].into_iter().flatten() {
                position.follow(before, table == TableId::TOP);
            }
            answered[table].inspect(|&before| position.follow(before, true));
        }
        match op {
            Op::Refuse { .. } | Op::Try(_) => refusal = Some(position),
            Op::End { .. } => last_end = last_end.max(Some(position)),
            _ => {}
        }
        let mut store = |table: TableId, cell| {
            has_changed[table] = true;
            let first = found.first_stores.entry((table, cell)).or_insert(position);
            *first = position.min(*first);
        };
        op.stored_cell().inspect(|&cell| store(table, cell));
        function.accesses(op, |value, access| {
            if let (Role::Variable(Some(cell)), Access::Write | Access::Update) =
                (function.values[value].role, access)
            {
                store(function.table(value), cell);
            }
        });
        function.accesses(op, |value, access| {
            let inner = function.table(value);
            if inner > table && !has_changed[inner] {
                answered[inner] = answered[inner].max(Some(position));
            }
            match access {
                Access::Read => read[value] = read[value].max(Some(position)),
                _ => written[value] = Some(position),
            }
            if is_movable && access == Access::Write {
                found.movable[value] = Some(id);
            }
        });
        found.positions.push(position);
    }
    found
}

/// Each instruction with each position that it gets.
fn place(function: &Function, earliest: &Earliest) -> Vec<(Position, InstId)> {
    let mut needs = function.insts.map(|_| SmallVec::<[Position; 1]>::new());
    let mut placed = Vec::with_capacity(needs.len());
    for (id, inst) in function.insts.entries().rev() {
        let (first, mut places) = (earliest.positions[id], std::mem::take(&mut needs[id]));
        if let Op::Load { cell, .. } = inst.op
            && let Some(&store) = earliest.first_stores.get(&(inst.table, cell))
        {
            // A region loads before it stores, so the last that can is the first to store.
            let last = if store.table == inst.table { store } else { first };
            places.iter_mut().filter(|place| **place > store).for_each(|place| *place = last);
        }
        places.sort_unstable();
        places.dedup();
        places.truncate(if is_cheap(function, &inst.op) { usize::MAX } else { 1 });
        places.extend(places.is_empty().then_some(first));
        for &place in &places {
            placed.push((place, id));
            function.accesses(&inst.op, |value, _| {
                if let Some(giver) = earliest.movable[value].filter(|&giver| giver != id) {
                    let is_beside = function.table(value) == place.table;
                    needs[giver].push(if is_beside { place } else { earliest.positions[giver] });
                }
            });
        }
    }
    placed
}

/// Whether it costs less to do it again than to keep its result.
fn is_cheap(function: &Function, op: &Op) -> bool {
    match *op {
        Op::Load { out, .. }
        | Op::Copy { out, .. }
        | Op::Binary { out, .. }
        | Op::Select { out, .. }
        | Op::Linear { out, .. } => !function.is_variable(out),
        Op::Settle { formula, .. } => formula.doubt == ValueId::ZERO,
        _ => false,
    }
}
