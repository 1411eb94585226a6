//! How much of the step's number the future depends on.

use micromach::tooling::graph::{Action, Command, Expr, ExprId, Graph};
use micromach::tooling::number::{Binary, Number, Unary, Value};

/// A longer way from `now` to its `mod` or comparison is not followed.
const MOST_DEPTH: u32 = 32;

/// Two steps are alike to a model if both have numbers from `lead` on, and those differ by a multiple of `period`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Clock {
    /// From this step on, no comparison of `now` changes.
    pub lead: u64,
    /// The least common multiple of the intervals, and of the divisors of `now`.
    pub period: u64,
}

impl Clock {
    /// The clock of a model and its probes, or `None` if no two steps need be alike.
    pub fn of(graph: &Graph) -> Option<Self> {
        let mut intervals =
            graph.flows.iter().map(|flow| flow.interval).chain(graph.actions.iter().map(|it| it.every));
        let mut clock = Self { lead: 0, period: intervals.try_fold(1, lcm)? };
        if graph.exprs.all().contains(&Expr::Now) {
            clock.allow_for_expressions(graph)?;
        }
        clock.lead.checked_add(clock.period).map(|_| clock)
    }

    /// The first step that is like this one.
    #[inline]
    pub fn phase(self, step: u64) -> u64 {
        match step.checked_sub(self.lead) {
            None => step,
            Some(_) if self.period == 1 => self.lead,
            Some(since) => self.lead + since % self.period,
        }
    }

    /// The greatest phase.
    pub fn last(self) -> u64 {
        self.lead + self.period - 1
    }

    /// Goes through all that play can evaluate. A `let` that nothing reads does not count.
    fn allow_for_expressions(&mut self, graph: &Graph) -> Option<()> {
        let (mut pending, mut is_seen) = (roots(graph), graph.exprs.all().map(|_| false));
        while let Some(id) = pending.pop() {
            if std::mem::replace(&mut is_seen[id], true) {
                continue;
            }
            match (graph.exprs[id], needs_of_operator(graph, graph.exprs[id])) {
                (_, Some(Self { lead, period })) => {
                    *self = Self { lead: self.lead.max(lead), period: lcm(self.period, period)? };
                }
                (Expr::Now, _) => return None,
                (Expr::Let(named), _) => pending.push(graph.lets[named].body),
                (operator, _) => pending.extend(operator.operands()),
            }
        }
        Some(())
    }
}

fn roots(graph: &Graph) -> Vec<ExprId> {
    let of_nodes = graph.nodes.iter().flat_map(|node| [Some(node.at), node.max, node.add]).flatten();
    of_nodes
        .chain(graph.flows.iter().map(|flow| flow.rate))
        .chain(graph.conditions.iter().map(|condition| condition.test))
        .chain(graph.assertions.iter().chain(&graph.ends).map(|assertion| assertion.test))
        .chain(graph.actions.iter().flat_map(Action::commands).flat_map(Command::exprs))
        .chain(graph.probes.iter().copied())
        .collect()
}

/// The clock of an operator that turns a [`Line`] into something that repeats or settles.
fn needs_of_operator(graph: &Graph, operator: Expr) -> Option<Clock> {
    let settles = |line: Line, at: Value| Some(Clock { lead: line.clears(at)?, period: 1 });
    match operator {
        Expr::Binary(Binary::Mod, line, divisor) => {
            let line = Line::of(graph, line, 0)?;
            let turns = line.slope.binary(Binary::Divide, constant(graph, divisor)?);
            Some(Clock { lead: 0, period: lcm(line.period, denominator(turns)?)? })
        }
        Expr::Binary(op, left, right) => {
            let (line, bound) = Line::beside_constant(graph, left, right, 0)?;
            let has_cap = op == if line.slope.sign().is_gt() { Binary::Min } else { Binary::Max };
            settles(line, bound).filter(|_| has_cap || op.compares(std::cmp::Ordering::Equal).is_some())
        }
        Expr::Lookup(lookup, key) => {
            let line = Line::of(graph, key, 0).filter(|line| line.slope.sign().is_gt())?;
            settles(line, (*graph.exprs.lookups[lookup].keys.last()?).into())
        }
        _ => None,
    }
}

/// An expression of `now` and constants. It lies within `slack` of `slope * now + offset`, and in each
/// `period` it changes by just `slope * period`.
#[derive(Clone, Copy)]
struct Line {
    slope: Value,
    offset: Value,
    slack: Value,
    period: u64,
}

impl Line {
    fn of(graph: &Graph, expr: ExprId, depth: u32) -> Option<Self> {
        let depth = Some(depth + 1).filter(|&depth| depth <= MOST_DEPTH)?;
        let line = match graph.exprs[expr] {
            Expr::Now => Self { slope: 1.into(), offset: 0.into(), slack: 0.into(), period: 1 },
            Expr::Let(named) => Self::of(graph, graph.lets[named].body, depth)?,
            Expr::Unary(Unary::Floor | Unary::Ceil, inner) => {
                let line = Self::of(graph, inner, depth)?;
                let period = lcm(line.period, denominator(line.slope)?)?;
                Self { slack: line.slack.binary(Binary::Add, 1.into()), period, ..line }
            }
            Expr::Binary(op, left, right) => {
                let (line, other) = Self::beside_constant(graph, left, right, depth)?;
                match (op, constant(graph, right).is_some()) {
                    (Binary::Add, _) | (Binary::Subtract, true) => line.shifted(op, other),
                    (Binary::Subtract, false) => {
                        line.scaled(Binary::Multiply, (-1).into()).shifted(Binary::Add, other)
                    }
                    (Binary::Multiply, _) | (Binary::Divide, true) => line.scaled(op, other),
                    _ => return None,
                }
            }
            _ => return None,
        };
        [line.slope, line.offset, line.slack].into_iter().all(is_small).then_some(line)
    }

    /// Two operands, of which one is a constant.
    fn beside_constant(graph: &Graph, left: ExprId, right: ExprId, depth: u32) -> Option<(Self, Value)> {
        match constant(graph, right) {
            Some(other) => Some((Self::of(graph, left, depth)?, other)),
            None => constant(graph, left).and_then(|other| Some((Self::of(graph, right, depth)?, other))),
        }
    }

    fn shifted(self, op: Binary, by: Value) -> Self {
        Self { offset: self.offset.binary(op, by), ..self }
    }

    fn scaled(self, op: Binary, by: Value) -> Self {
        let (slope, offset) = (self.slope.binary(op, by), self.offset.binary(op, by));
        Self { slope, offset, slack: self.slack.binary(op, by).unary(Unary::Abs), ..self }
    }

    /// A step from which on it has left a bound behind.
    fn clears(self, bound: Value) -> Option<u64> {
        let crossing = bound.binary(Binary::Subtract, self.offset).binary(Binary::Divide, self.slope);
        let doubt = self.slack.binary(Binary::Divide, self.slope.unary(Unary::Abs));
        let last = crossing.binary(Binary::Add, doubt).unary(Unary::Floor);
        u64::try_from(last.as_whole().filter(|_| last.faults.is_empty())?.max(-1).checked_add(1)?).ok()
    }
}

fn constant(graph: &Graph, expr: ExprId) -> Option<Value> {
    graph.exprs.constant(expr).filter(|&value| is_small(value))
}

/// Whether arithmetic with it stays exact in every step that a search can reach.
fn is_small(value: Value) -> bool {
    let Number::Exact(ratio) = value.number else { return false };
    value.faults.is_empty() && ratio.numerator().unsigned_abs() < 1 << 40 && ratio.denominator() < 1 << 30
}

fn denominator(value: Value) -> Option<u64> {
    match value.number {
        Number::Exact(ratio) if value.faults.is_empty() => ratio.denominator().try_into().ok(),
        _ => None,
    }
}

fn lcm(first: u64, second: u64) -> Option<u64> {
    let (mut divisor, mut rest) = (first, second);
    while rest > 0 {
        (divisor, rest) = (rest, divisor % rest);
    }
    (first / divisor).checked_mul(second)
}
