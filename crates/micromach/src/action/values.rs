//! The values of a command's expressions, on the state as it is now.

use std::ops::Range;

use super::{Outcome, Runner};
use crate::draw::{Draws, Site};
use crate::eval::{Asking, Eval, Locals};
use crate::graph::{Action, ActionId, ExprId, NodeId, Path, Place, TableId};
use crate::number::{Faults, Real, Value, narrow};
use crate::reference::Chooser;
use crate::refusal::Reason;
use crate::state::{Row, State};

/// What an expression can read.
pub(crate) struct Scene<'a> {
    pub state: &'a State,
    pub locals: &'a mut Locals,
}

/// Short cuts for expressions. Each gives what the evaluator would, or `None` to leave it to that, as it must if
/// there is a fault or a draw.
#[allow(unused_variables, reason = "the reference has no short cuts")]
pub(crate) trait Formulas: Sized {
    /// Runs an action from its conditions to its triggers, or leaves it alone.
    fn perform(runner: &mut Runner<'_, Self>, action: &Action, row: Row) -> Option<Outcome> {
        None
    }

    /// Runs the commands of an action.
    fn run_body(runner: &mut Runner<'_, Self>, action: &Action, row: Row) -> Outcome {
        runner.block(&action.body, row)
    }

    fn truth(&mut self, expr: ExprId, row: u32, scene: Scene<'_>) -> Option<bool> {
        None
    }

    fn whole(&mut self, expr: ExprId, row: u32, scene: Scene<'_>) -> Option<i64> {
        None
    }

    /// The whole part, and whether the number is above 0.
    fn cut(&mut self, expr: ExprId, row: u32, scene: Scene<'_>) -> Option<(i64, bool)> {
        None
    }

    fn real(&mut self, expr: ExprId, row: u32, scene: Scene<'_>) -> Option<Real> {
        None
    }

    fn value(&mut self, expr: ExprId, row: u32, scene: Scene<'_>) -> Option<Value> {
        None
    }

    /// The first of these rows in which an `auto` action may not be refused at once and in silence.
    fn first_hopeful(&mut self, action: ActionId, rows: Range<u32>, scene: Scene<'_>) -> u32 {
        rows.start
    }

    /// Whether an `auto` action of the top level would be refused as it last was. If not, it is about to run.
    fn is_still_refused(&mut self, action: ActionId, state: &State) -> bool {
        false
    }

    /// Hears how that run has ended.
    fn conclude(&mut self, action: ActionId, is_refused: bool) {}

    /// Hears that the run has changed something, or read something other than through these short cuts.
    fn lose_track(&mut self) {}

    /// Hears that the run is refused as a real pool, in this column, has less than it needs.
    fn lacks(&mut self, pool: (Row, usize), needed: Real, state: &State) {}

    /// Hears that the run has paid a drain from a real pool, in this column. Had that lacked, it would be refused too.
    fn pays(&mut self, pool: (Row, usize)) {}

    /// Hears that the evaluator is about to work out an expression that it has left to that.
    fn evaluates(&mut self, expr: ExprId, row: Row, scene: Scene<'_>) {}

    /// Hears that a flow is about to check what its origin has, and the room at its target below this `max`,
    /// which is whole or real.
    fn checks(
        &mut self,
        ends: [Option<(NodeId, Row)>; 2],
        rate: Value,
        max: (i64, Option<Real>),
        is_any: bool,
        state: &State,
    ) {
    }

    /// Hears that `set` or `reset` is about to give a node a new amount, or a pool is to work out those of a new instance.
    fn overwrites(&mut self, node: NodeId, row: Row) {}

    /// The same for a `set`, before it works out this value.
    fn sets(&mut self, (node, row): (NodeId, Row), value: ExprId) {
        self.overwrites(node, row);
    }

    /// Hears that a `set` is about to check a whole amount against a node's `min` and this `max`.
    fn fits(&mut self, node: (NodeId, Row), amount: i64, max: i64, state: &State) {}

    /// Hears that a flow adds this to a real pool. It is below 0 if it takes.
    fn adds(&mut self, pool: (NodeId, Row), amount: Real) {}

    /// A `try` has undone its first block.
    #[inline(always)]
    fn takes_back(&mut self) {}

    /// Hears that a cell has changed for good, and what it held before. It hears of each write, the earliest first.
    fn changed(&mut self, row: Row, column: u32, old: i64) {}
}

/// Leaves everything to the evaluator.
pub(crate) struct Exactly;

impl Formulas for Exactly {}

/// The draws of actions.
pub(crate) trait Dice {
    fn with_draws(&mut self, site: Site, draw: &mut dyn FnMut(&mut dyn Draws));
}

impl<C: Chooser> Dice for C {
    fn with_draws(&mut self, site: Site, draw: &mut dyn FnMut(&mut dyn Draws)) {
        draw(&mut self.action_draws(site));
    }
}

/// Each draw of one run of an action has a site of its own.
struct Run<'a> {
    dice: &'a mut dyn Dice,
    site: Site,
    count: &'a mut u64,
}

impl Run<'_> {
    fn next<T: Default>(&mut self, draw: impl Fn(&mut dyn Draws) -> T) -> T {
        let mut result = T::default();
        *self.count += 1;
        self.dice.with_draws(self.site.nth(*self.count), &mut |draws| result = draw(draws));
        result
    }
}

impl Draws for Run<'_> {
    fn up_to(&mut self, greatest: u64) -> u64 {
        self.next(|draws| draws.up_to(greatest))
    }

    fn chance(&mut self, probability: f64) -> bool {
        self.next(|draws| draws.chance(probability))
    }

    fn roll(&mut self, dice: u32, sides: u64) -> i128 {
        self.next(|draws| draws.roll(dice, sides))
    }

    fn successes(&mut self, trials: u64, probability: f64) -> u64 {
        self.next(|draws| draws.successes(trials, probability))
    }
}

impl<F: Formulas> Runner<'_, F> {
    #[inline(always)]
    pub(super) fn short_cut<T>(&mut self, take: impl FnOnce(&mut F, Scene<'_>) -> T) -> T {
        take(&mut self.formulas, Scene { state: self.state, locals: &mut self.eval.locals })
    }

    #[inline(always)]
    pub(crate) fn truth(&mut self, expr: ExprId, row: Row) -> Outcome<bool> {
        match self.short_cut(|formulas, scene| formulas.truth(expr, row.index, scene)) {
            Some(truth) => Ok(truth),
            None => Ok(self.exactly(expr, row)?.is_true()),
        }
    }

    /// The whole part held to 128 bits, and whether the number is above 0.
    #[inline(always)]
    pub(crate) fn cut(&mut self, expr: ExprId, row: Row) -> Outcome<(i128, bool)> {
        let constant = self.model.graph.exprs.whole(expr).map(|whole| (whole, whole > 0));
        match constant.or_else(|| self.short_cut(|formulas, scene| formulas.cut(expr, row.index, scene))) {
            Some((whole, is_positive)) => Ok((whole.into(), is_positive)),
            None => self.exactly(expr, row).map(|value| (value.cut_wide(), value.sign().is_gt())),
        }
    }

    /// The whole part, or the nearest in range.
    #[inline(always)]
    pub(crate) fn whole(&mut self, expr: ExprId, row: Row) -> Outcome<i64> {
        let (whole, faults) = narrow(self.cut(expr, row)?.0);
        self.report(faults);
        Ok(whole)
    }

    /// The whole number that it equals, if any.
    #[inline(always)]
    pub(super) fn argument(&mut self, expr: ExprId, row: Row) -> Outcome<Option<i64>> {
        match self.short_cut(|formulas, scene| formulas.whole(expr, row.index, scene)) {
            Some(whole) => Ok(Some(whole)),
            None => Ok(self.value(expr, row)?.nearly_whole()),
        }
    }

    #[inline]
    pub(crate) fn real(&mut self, expr: ExprId, row: Row) -> Outcome<Real> {
        match self.short_cut(|formulas, scene| formulas.real(expr, row.index, scene)) {
            Some(real) => Ok(real),
            None => Ok(self.exactly(expr, row)?.to_inexact()),
        }
    }

    #[inline]
    pub(super) fn value(&mut self, expr: ExprId, row: Row) -> Outcome<Value> {
        match self.short_cut(|formulas, scene| formulas.value(expr, row.index, scene)) {
            Some(value) => Ok(value),
            None => self.exactly(expr, row),
        }
    }

    /// Reports its faults, and refuses the command if it is undefined.
    #[inline(never)]
    fn exactly(&mut self, expr: ExprId, row: Row) -> Outcome<Value> {
        self.formulas.lose_track();
        self.short_cut(|formulas, scene| formulas.evaluates(expr, row, scene));
        let ((action, own_row), (count, successes)) = (self.progress.action, &mut self.progress.draws);
        let site =
            Site::of_action(self.model.graph.nodes[action].handle, self.state.identity(own_row), *successes);
        let had_drawn = *count > 0;
        let mut draws = Run { dice: self.dice, site, count };
        let value =
            Eval::new(self.model, self.state, Asking::BetweenSteps, self.eval).drawn(expr, row, &mut draws);
        if let Some(observer) = self.observer.as_mut().filter(|_| !had_drawn && *count > 0) {
            observer.action_drew(self.state, action, own_row);
        }
        self.report(value.faults);
        self.unless_undefined(value.faults).map(|()| Value { faults: Faults::empty(), ..value })
    }

    pub(super) fn unless_undefined(&mut self, faults: Faults) -> Outcome {
        if faults.contains(Faults::UNDEFINED) { Err(self.refuse(Reason::Undefined)) } else { Ok(()) }
    }

    #[inline(always)]
    fn report(&mut self, faults: Faults) {
        self.report_at(faults, self.progress.action);
    }

    #[inline(always)]
    pub(super) fn report_at(&mut self, faults: Faults, (node, row): (NodeId, Row)) {
        self.progress.has_faults |= !faults.is_empty();
        self.progress.done.has_lacked_budget |= faults.contains(Faults::BUDGET);
        // An action that stands in for another works out again what that has reported.
        let is_silent = || self.progress.is_dry || self.model.graph.nodes[self.progress.action.0].is_meter();
        if !faults.is_empty() && !is_silent() {
            self.formulas.lose_track();
            let row = self.heard_of(row);
            self.events.fault(faults, self.model.graph.nodes[node].handle, self.state, row);
        }
    }

    /// A node with its own row.
    #[inline(always)]
    pub(crate) fn place(&self, Place { node, within }: Place) -> (NodeId, Row) {
        match self.model.graph.nodes[node].table {
            TableId::TOP => (node, Row::TOP),
            table => (node, self.state.around(self.eval.locals.row(within, &self.model.graph), table)),
        }
    }

    #[inline(always)]
    pub(super) fn follow(&mut self, path: &Path) -> Outcome<(NodeId, Row)> {
        match path {
            Path::Fixed(place) => Ok(self.place(*place)),
            Path::Chosen { index, members } => {
                let index = usize::try_from(self.whole(*index, self.progress.action.1)?).ok();
                match index.and_then(|index| *members.get(index)?) {
                    Some(place) => Ok(self.place(place)),
                    None => Err(self.refuse(Reason::NoMember)),
                }
            }
        }
    }
}
