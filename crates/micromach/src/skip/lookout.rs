//! Lets a tool end a look at the step that it waits for: where a persona would act, or a milestone holds.
//!
//! The tool judges the state after each step that a unit takes. For every reason that it has to go on, it makes a
//! claim, and the horizon is kept to where that claim holds.

use std::cmp::Ordering;

use super::cause::Hindrance;
use super::exprs::Bounder;
use super::pace;
use super::span::Span;
use super::unit::{Loud, Unit};
use crate::eval::{Asking, Eval};
use crate::graph::{self, Expr, ExprId, Graph, NodeId};
use crate::handle::Argument;
use crate::number::{Binary, Faults, Value};
use crate::state::Row;

/// A test is taken apart at so many of its `&&`s, `||`s and `let`s.
const MOST_JOINTS: u32 = 64;

/// What a tool waits for. It may read only what the graph's `rules` and `milestones` do.
pub trait Lookout {
    /// Whether to stop in this state. If not, the answer must be the same wherever all its claims and refusals hold.
    fn is_due(&mut self, outlook: &mut dyn Outlook) -> bool;
    /// A low estimate of how many nanoseconds its last answer took, without its claims.
    fn cost(&self) -> u64;
}

/// What is so of an expression now, and must stay so.
#[derive(Clone, Copy, Debug)]
pub enum Claim {
    /// It is false or undefined.
    Fails,
    /// It is neither.
    Holds,
    /// It stays as it is.
    Stays,
    /// It stays as it is, or has the same whole part.
    StaysWhole,
    /// It stays as it is, or is defined.
    IsDefined,
    /// It stays as it is, or lies strictly on this side of a number.
    Beside(Ordering, Value),
}

/// A state between two steps, which may stand for many later ones.
pub trait Outlook {
    /// Evaluates on it. Local names keep what they were given.
    fn eval(&mut self) -> Eval<'_>;
    /// Whether claims still matter.
    fn takes_claims(&self) -> bool;
    /// Says where the claims that follow are written.
    fn turn_to(&mut self, span: graph::Span);
    /// Makes a claim, with the local names as they are now.
    fn claim(&mut self, expr: ExprId, row: Row, claim: Claim);
    /// Whether a firing is refused, which is then a claim too. Ahead of the world, it says no where it is not sure.
    fn refuses(&mut self, node: NodeId, row: Row, arguments: &[Argument]) -> bool;
}

impl Unit<'_, '_> {
    pub(super) fn look_out(&mut self) -> Result<(), Loud> {
        let Some(lookout) = self.lookout.take() else { return Ok(()) };
        self.context.eval.forget();
        let is_due = lookout.is_due(self);
        self.context.eval.forget();
        self.cost += lookout.cost();
        self.lookout = Some(lookout);
        if is_due { Err(self.loud(Hindrance::Lookout)) } else { Ok(()) }
    }

    /// Whether something holds for so many laps.
    pub(super) fn holds_for(&mut self, laps: u64, holds: impl FnOnce(&mut Bounder<'_>) -> bool) -> bool {
        let mut bounder = self.bounder(laps);
        let holds = holds(&mut bounder);
        self.cost += 2 * pace::TASK * bounder.operators as u64;
        holds
    }

    /// Keeps the horizon to where something holds.
    pub(super) fn keep(&mut self, holds: impl Fn(&mut Bounder<'_>) -> bool) {
        let mut horizon = std::mem::take(&mut self.horizon);
        horizon.search(|laps| self.holds_for(laps, &holds));
        self.horizon = horizon;
    }
}

impl Outlook for Unit<'_, '_> {
    fn eval(&mut self) -> Eval<'_> {
        Eval::resume(self.model, self.context.state, Asking::BetweenSteps, self.context.eval)
    }

    fn takes_claims(&self) -> bool {
        self.horizon.is_open()
    }

    fn turn_to(&mut self, span: graph::Span) {
        self.horizon.subject = Hindrance::Lookout.at(span);
    }

    fn claim(&mut self, expr: ExprId, row: Row, claim: Claim) {
        let graph = &self.model.graph;
        self.keep(|bounder| match claim {
            Claim::Fails => fails(graph, bounder, expr, row, &mut { MOST_JOINTS }),
            _ => bounder.span(expr, row).is_some_and(|span| bears_out(span, claim)),
        });
    }

    fn refuses(&mut self, node: NodeId, row: Row, arguments: &[Argument]) -> bool {
        if self.model.graph.nodes[node].action.is_none() {
            return self.refuses_button(node, row);
        }
        let is_refused = self.refuses_action(node, row, arguments);
        self.context.eval.forget();
        is_refused
    }
}

fn bears_out(span: Span, claim: Claim) -> bool {
    let holds = |truth: Value| truth.is_true() && !truth.faults.contains(Faults::UNDEFINED);
    match claim {
        _ if span.point().is_some() && !matches!(claim, Claim::Fails | Claim::Holds) => true,
        Claim::Fails => span.truth().is_some_and(|truth| !holds(truth)),
        Claim::Holds => span.truth().is_some_and(holds),
        Claim::Stays => false,
        Claim::StaysWhole => span.is_steady(Value::cut_wide),
        Claim::IsDefined => true,
        Claim::Beside(side, limit) => {
            let op = if side.is_lt() { Binary::Less } else { Binary::Greater };
            span.binary(op, limit.into()).and_then(Span::truth).is_some_and(holds)
        }
    }
}

/// `a && b` fails if either does, however the other varies.
fn fails(graph: &Graph, bounder: &mut Bounder<'_>, expr: ExprId, row: Row, joints: &mut u32) -> bool {
    let may_split = *joints > 0;
    *joints = joints.saturating_sub(1);
    let mut part_fails = |part| fails(graph, bounder, part, row, joints);
    match graph.exprs[expr] {
        Expr::And(first, second) if may_split => part_fails(first) || part_fails(second),
        Expr::Or(first, second) if may_split => part_fails(first) && part_fails(second),
        Expr::Let(id) if may_split => part_fails(graph.lets[id].body),
        _ => bounder.span(expr, row).is_some_and(|span| bears_out(span, Claim::Fails)),
    }
}
