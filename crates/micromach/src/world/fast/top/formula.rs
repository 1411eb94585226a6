//! The start of a step: activity and rates, while the state still stands.

use super::Context;
use super::ops::{Batch, Formula, Memo, Purpose, Top};
use crate::number::Faults;
use crate::world::draw::Site;
use crate::world::eval::{Asking, Eval, EvalMemory};
use crate::world::{Row, State};

/// Runs batches, and has the evaluator work out their formulas.
#[inline(always)]
pub fn run_prelude(batches: &[Batch], state: &mut State, memory: &mut EvalMemory, context: &mut Context<'_>) {
    let rest = Top::of(state).run(batches, context);
    if !rest.is_empty() {
        run_formulas(rest, state, memory, context);
    }
}

#[inline(never)]
fn run_formulas(
    mut batches: &[Batch],
    state: &mut State,
    memory: &mut EvalMemory,
    context: &mut Context<'_>,
) {
    memory.forget();
    while let [Batch::Formula(formulas), rest @ ..] = batches {
        formulas.iter().for_each(|formula| evaluate_if_needed(formula, state, memory, context));
        batches = Top::of(state).run(rest, context);
    }
}

#[inline]
fn evaluate_if_needed(
    formula: &Formula,
    state: &mut State,
    memory: &mut EvalMemory,
    context: &mut Context<'_>,
) {
    let mut top = Top::of(state);
    if top[formula.given] == 0 {
        if let Purpose::Truth { out, .. } = formula.purpose {
            top[out] = 0;
        }
    } else if !formula.memo.as_ref().is_some_and(|memo| top.recalls(memo)) {
        evaluate(formula, state, memory, context);
    }
}

impl Top<'_> {
    fn recalls(&self, memo: &Memo) -> bool {
        self[memo.valid] == 1 && memo.inputs.iter().all(|&(cell, copy)| self[cell] == self[copy])
    }
}

#[inline(never)]
fn evaluate(formula: &Formula, state: &mut State, memory: &mut EvalMemory, context: &mut Context<'_>) {
    let (model, mut eval) = (context.model, Eval::resume(context.model, state, Asking::Step, memory));
    let faults = match formula.purpose {
        Purpose::Rate { flow, next, out } => {
            let draws = || context.moment().stream(Site { key: model.wiring.flow_keys[flow], instance: 0 });
            let (rate, faults) = eval.flow_rate(flow, Row::TOP, draws);
            // Only the reference compares the weights of a random gate that are far from 1.
            context.gave_up |= next.is_none() && rate.remainder != 0;
            let mut top = Top::of(state);
            top[out] = rate.amount as i64;
            if let Some(next) = next {
                top[next] = rate.remainder;
            }
            faults
        }
        Purpose::Truth { table, out } => {
            let mut all_faults = Faults::empty();
            let holds = state.rows(table).all(|row| {
                let (holds, faults) = eval.is_true(formula.expr, row);
                all_faults |= faults;
                holds
            });
            Top::of(state)[out] = holds.into();
            all_faults
        }
        Purpose::Whole { out } => {
            let (whole, faults) = eval.whole(formula.expr, Row::TOP);
            Top::of(state)[out] = whole;
            faults
        }
    };
    context.gave_up |= !faults.is_empty();
    let mut top = Top::of(state);
    if let Some(memo) = &formula.memo {
        top[memo.valid] = (!context.gave_up).into();
        memo.inputs.iter().for_each(|&(cell, copy)| top[copy] = top[cell]);
    }
}
