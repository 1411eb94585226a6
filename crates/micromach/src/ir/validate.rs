//! Checks a function's invariants. Debug builds, and so all tests and fuzzing, do after every pass.
//!
//! - Every operand is a value of the function, and a number has all its words.
//! - An instruction uses only values of its own table and of those around it, or within it if it visits those rows.
//! - A result is written by one instruction, and it or a temporary before any reads it.
//! - No constant is written, but for `ZERO`, which stands for a result or variable that is not there.
//! - What an instruction updates is a variable.
//! - A condition is a truth, and a number is used only where a formula expects one.
//! - In a schedule, each instruction stands only in regions of its own table, and in at least one.
//!   One with an effect stands in just one, and a scalar one only in a scalar region.
//! - In a schedule, no cell of an instance table is loaded after an earlier region has stored it.
//! - In a schedule, whatever may refuse or runs the evaluator comes before any cell of the top level is updated.

use super::{Access, Cell, Function, Inst, Op, Role, Type, ValueId, is_scalar};
use crate::compile::Compiled;
use crate::graph::{Id, IdVec, TableId};
use crate::hash::Set;

pub(super) fn check(model: &Compiled, function: &Function) -> Result<(), String> {
    let mut is_given = given_at_first(function);
    for (id, inst) in function.insts.entries() {
        check_operands(model, function, inst, &mut is_given, false)
            .map_err(|flaw| format!("{flaw} in {id:?}, {inst:?}"))?;
    }
    if function.regions.is_empty() { Ok(()) } else { check_schedule(model, function) }
}

/// An exact number is read only where its numerator says that it has been written.
fn given_at_first(function: &Function) -> IdVec<ValueId, bool> {
    function.values.map(|value| match value.role {
        Role::Result => false,
        Role::Variable(None) => value.ty == Type::Number,
        Role::Variable(Some(_)) | Role::Constant(_) => true,
    })
}

fn check_operands(
    model: &Compiled,
    function: &Function,
    inst: &Inst,
    is_given: &mut IdVec<ValueId, bool>,
    may_repeat: bool,
) -> Result<(), String> {
    let mut flaws = Vec::new();
    inst.op.accesses(&function.terms, &mut |id, access| {
        let Some(value) = function.values.get(id.index()) else { return flaws.push((id, "is no value")) };
        let (inner, outer) = (value.table.max(inst.table), value.table.min(inst.table));
        let visits_rows = matches!(
            inst.op,
            Op::Move(_) | Op::Contest(_) | Op::Serve(_) | Op::ServeCopies(_) | Op::Try(_) | Op::Recount(_)
        );
        let takes_numbers = matches!(
            inst.op,
            Op::Settle { .. }
                | Op::Sum { .. }
                | Op::Fold(_)
                | Op::Evaluate { .. }
                | Op::Recall { .. }
                | Op::Draw(_)
        );
        let flaw = match (access, value.role) {
            _ if function.words(id).any(|word| word.index() >= function.values.len()) => "lacks a word",
            _ if model.graph.common_table(inner, outer) != outer => "lies in an unrelated table",
            _ if value.table > inst.table && !visits_rows => "lies in a deeper table",
            _ if value.ty == Type::Number && !takes_numbers => "is a number",
            (Access::Read | Access::Update, _) if !is_given[id] => "is read before it is written",
            (Access::Write | Access::Update, Role::Constant(_)) if id != ValueId::ZERO => "is a constant",
            (Access::Update, Role::Result) => "is no variable",
            (Access::Write, Role::Result) if std::mem::replace(&mut is_given[id], true) && !may_repeat => {
                "is written twice"
            }
            (Access::Write, _) => return is_given[id] = true,
            _ => return,
        };
        flaws.push((id, flaw));
    });
    let conditions = match inst.op {
        Op::Select { test: given, .. }
        | Op::End { given }
        | Op::Report { given, .. }
        | Op::Acted { given, .. }
        | Op::Fail { given, .. }
        | Op::Refuse { given, .. }
        | Op::Store { cell: Cell::Flag(_), from: given } => vec![given],
        _ => inst.op.moves().iter().map(|it| it.go).collect(),
    };
    let is_no_truth = |&value: &ValueId| {
        value > ValueId::TRUE && function.values.get(value.index()).is_some_and(|it| it.ty != Type::Truth)
    };
    flaws.extend(conditions.into_iter().filter(is_no_truth).map(|value| (value, "is no truth")));
    flaws.first().map_or(Ok(()), |(value, flaw)| Err(format!("v{} {flaw}", value.0)))
}

fn check_schedule(model: &Compiled, function: &Function) -> Result<(), String> {
    let mut is_given = given_at_first(function);
    let (mut counts, mut stored) = (function.insts.map(|_| 0), Set::default());
    let mut has_changed_top = false;
    for region in &function.regions {
        for &id in &region.insts {
            let inst = &function.insts[id];
            counts[id] += 1;
            let flaw = match inst.op {
                _ if inst.table != region.table => Err("it stands in a region of another table".into()),
                _ if counts[id] > 1 && !inst.op.is_pure() => Err("it has its effect twice".into()),
                _ if !region.is_scalar && is_scalar(function, inst).is_some() => {
                    Err("it stands in a vector region".into())
                }
                Op::Load { cell, .. }
                    if inst.table != TableId::TOP && stored.contains(&(inst.table, cell)) =>
                {
                    Err("its cell has changed".into())
                }
                ref op
                    if has_changed_top
                        && (op.evaluates() || matches!(op, Op::Refuse { .. } | Op::Try(_))) =>
                {
                    Err("the top level has changed".into())
                }
                _ => check_operands(model, function, inst, &mut is_given, true),
            };
            function.accesses(&inst.op, |value, access| {
                let has_cell = matches!(function.values[value].role, Role::Variable(Some(_)));
                has_changed_top |=
                    has_cell && access != Access::Read && function.table(value) == TableId::TOP;
            });
            flaw.map_err(|flaw: String| format!("{flaw} in the schedule of {id:?}, {inst:?}"))?;
        }
        for inst in region.insts.iter().map(|&id| &function.insts[id]) {
            stored.extend(inst.op.stored_cell().map(|cell| (inst.table, cell)));
            function.accesses(&inst.op, |value, access| {
                if let (Role::Variable(Some(cell)), Access::Update) = (function.values[value].role, access) {
                    stored.insert((function.table(value), cell));
                }
            });
        }
    }
    counts
        .iter()
        .position(|&count| count == 0)
        .map_or(Ok(()), |index| Err(format!("instruction {index} has no region")))
}
