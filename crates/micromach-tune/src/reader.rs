//! Reads a goal's expression in the last state of a run.
//!
//! A run may stop before the time that the expression reads: that of a milestone, or of an `end`. All that is
//! known then is that the time is later than the last step. So the expression is tried with the earliest such
//! time and with a very late one, and where it differs, the run gives only a bound.

use std::collections::HashSet;

use micromach::tooling::graph::{Expr, ExprId, Graph, Named, NodeId};
use micromach::tooling::number::{Real, Value};
use micromach::tooling::reading::{self, Row};
use micromach::tooling::{model, storage};
use micromach::{Faults, Node, Program, World};
use micromach_balance::Milestone;

use crate::Goal;
use crate::shortfall::{margin, shortfall};

/// Later than any run, with room for sums.
const VERY_LATE: u64 = 1 << 56;

/// What one run gave.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Sample {
    pub value: Real,
    /// Whether the value would fall or rise with a time that the run did not reach.
    pub may_be_less: bool,
    pub may_be_more: bool,
    /// The value if each such time is guessed from how near the run came.
    pub guess: Real,
    /// For a condition, how far it is from turning.
    pub margin: f64,
    pub faults: Faults,
}

/// A milestone that a goal reads, through a pool of its name.
struct Mark {
    /// Its place among the milestones.
    place: usize,
    pool: Node,
    condition: ExprId,
}

pub(crate) struct Reader {
    expression: ExprId,
    marks: Vec<Mark>,
    input: Input,
    /// Whether `now` stands for the time to an `end`.
    awaits_end: bool,
    /// The earliest time that no run reaches.
    horizon: u64,
}

#[derive(Clone, Copy)]
enum Clock {
    End,
    Milestone(Node),
}

impl Reader {
    pub fn new(program: &Program, goal: &Goal, expression: ExprId, steps: u64) -> Self {
        let graph = &model::compiled(program).graph;
        let named = Milestone::names(program).enumerate().filter(|(_, name)| goal.mentions(name));
        let marks: Vec<_> = named
            .map(|(place, name)| Mark {
                place,
                pool: Node::from_path(name),
                condition: graph.milestones[place].0,
            })
            .collect();
        let pools = marks.iter().filter_map(|mark| match graph.named(mark.pool.to_bits()) {
            Some(Named::Node(pool)) => Some(pool),
            _ => None,
        });
        let input = input(graph, expression, &pools.collect::<Vec<_>>());
        let awaits_end = input == Input::Time && !graph.ends.is_empty();
        Self { expression, marks, input, awaits_end, horizon: steps.saturating_add(1).min(VERY_LATE) }
    }

    /// Whether nothing that happens after its milestones matters to it.
    pub fn reads_only_milestones(&self) -> bool {
        self.input == Input::Milestones && !self.marks.is_empty()
    }

    /// `reached` has the step of each milestone. The world is left with other times in the milestones' pools.
    pub fn read(&self, world: &mut World, reached: &[Option<u64>]) -> Sample {
        let (last_step, mut open) = (world.step_number(), Vec::new());
        for mark in &self.marks {
            let (clock, step) = (Clock::Milestone(mark.pool), reached[mark.place]);
            if step.is_none() {
                open.push((clock, reading::eval(world, |eval| shortfall(eval, mark.condition, true))));
            }
            clock.set(world, step.unwrap_or(self.horizon));
        }
        if self.awaits_end && world.ended().is_none() {
            let nearest = reading::eval(world, |eval| {
                let ends = eval.model.graph.ends.iter();
                ends.map(|end| shortfall(eval, end.test, true)).fold(f64::MAX, f64::min)
            });
            open.push((Clock::End, nearest));
            Clock::End.set(world, self.horizon);
        }

        let exact = self.value(world);
        let (value, faults) = (exact.to_inexact(), exact.faults);
        let margin = reading::eval(world, |eval| margin(eval, self.expression));
        let mut sample =
            Sample { value, may_be_less: false, may_be_more: false, guess: value, margin, faults };
        for &(clock, _) in &open {
            clock.set(world, VERY_LATE);
            let order = self.value(world).to_inexact().order(value);
            sample.may_be_less |= order.is_lt();
            sample.may_be_more |= order.is_gt();
            clock.set(world, self.horizon);
        }
        if !open.is_empty() {
            for &(clock, shortfall) in &open {
                // A run that has a third of what it needs is guessed to take about three times as long.
                let factor = libm::pow(1.0 + shortfall / 4.0, 4.0);
                clock.set(world, ((self.horizon as f64 * factor) as u64).min(VERY_LATE));
            }
            sample.guess = self.value(world).to_inexact();
            Clock::End.set(world, last_step);
        }
        sample
    }

    fn value(&self, world: &World) -> Value {
        reading::eval(world, |eval| eval.value(self.expression, Row::TOP))
    }
}

impl Clock {
    fn set(self, world: &mut World, step: u64) {
        match self {
            Self::End => storage::state_mut(world).step = step,
            Self::Milestone(pool) => world.set(pool, step as i64).expect("its pool has no bounds"),
        }
    }
}

/// What an expression depends on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Input {
    /// Nothing but the pools of milestones.
    Milestones,
    /// Those and `now`, which is then the time to an `end`.
    Time,
    /// Any other state. In `gold / now`, `now` is just the last step.
    State,
}

pub(crate) fn input(graph: &Graph, expression: ExprId, pools: &[NodeId]) -> Input {
    let (mut waiting, mut seen, mut input) = (vec![expression], HashSet::new(), Input::Milestones);
    while let Some(id) = waiting.pop() {
        match graph.exprs[id] {
            _ if !seen.insert(id) => {}
            Expr::Now => input = Input::Time,
            Expr::Let(named) => waiting.push(graph.lets[named].body),
            Expr::Value(node) if pools.contains(&node) => {}
            Expr::Value(_) | Expr::Takeable(_) | Expr::Active(_) | Expr::Fold { .. } => return Input::State,
            other => waiting.extend(other.operands()),
        }
    }
    input
}
