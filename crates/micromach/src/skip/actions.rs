//! The actions of a unit. The engine runs them, and they must take the same path in every lap.
//!
//! For an action that is refused, the engine may know a range for each cell that it read. Any other is also
//! rehearsed, with bounds on each expression and each amount that it meets.

use smallvec::SmallVec;

use super::cause::Hindrance;
use super::course::{Course, Drift, Line};
use super::exprs::{Bounder, Need};
use super::horizon::{Horizon, MARGIN, magnitude, share};
use super::pace;
use super::sources::is_due;
use super::tracks::{Reading, Track, Tracks};
use super::unit::{Loud, Unit};
use crate::action::{self, ActionMemory, Formulas, Progress, Runner, Scene, Verdict};
use crate::compile::Compiled;
use crate::eval::Asking;
use crate::exec::Context;
use crate::graph::{ActionId, ExprId, NodeId, TableId, When};
use crate::handle::Argument;
use crate::ir::parts::{CellKind, CellNumbers};
use crate::ir::{Cell, Interval};
use crate::number::{Faults, Number, Real, Value};
use crate::reference::Timeless;
use crate::state::{Row, State};

/// What a run adds to real meters, by their tracks. It never grows beyond its inline room.
type Counted = SmallVec<[(u32, Real); 32]>;

/// It never grows beyond its inline room either.
type MovedReals = SmallVec<[(NodeId, Row); 8]>;

/// An action in one row.
#[derive(Clone, Copy, Debug)]
pub(super) struct Errand {
    action: ActionId,
    row: Row,
    /// Its interval, if it is `auto`.
    every: Option<u64>,
    is_triggered: bool,
    is_requested: bool,
    /// The last lap in which it succeeded, and whether it did in the one before too.
    succeeded: u64,
    is_regular: bool,
}

impl Unit<'_, '_> {
    pub(super) fn bind_actions(&mut self, actions: &[ActionId]) -> bool {
        self.memory.errands.clear();
        for &action in actions {
            let (it, is_triggered) =
                (&self.model.graph.actions[action], self.code.parts.is_triggered[action]);
            let node = &self.model.graph.nodes[it.node];
            let (rows, every) = (self.rows(node.table), (node.when == When::Auto).then_some(it.every));
            if self.memory.errands.len() + rows.len() > self.memory.errands.capacity() {
                return false;
            }
            let rows = rows.map(|index| Row { table: node.table, index });
            let errand = |row| Errand {
                action,
                row,
                every,
                is_triggered,
                is_requested: false,
                succeeded: 0,
                is_regular: false,
            };
            self.memory.errands.extend(rows.map(errand));
        }
        true
    }

    /// Takes the requests for this step, before those for the next are made.
    pub(super) fn take_requests(&mut self) {
        for errand in self.memory.errands.iter_mut().filter(|it| it.is_triggered) {
            let action = &self.model.graph.actions[errand.action];
            let flag = self.model.layout.requested[self.model.wiring.actor_of[action.node]];
            errand.is_requested = self.context.state.flag(errand.row, flag) && action.parameters.is_empty();
            self.is_stirred |= self.context.state.flag(errand.row, flag);
            self.context.state.set_flag(errand.row, flag, false);
        }
    }

    /// How many steps are sure to follow that ask the same actions as this one.
    pub(super) fn steps_before_asked(&self) -> u64 {
        let (step, intervals) =
            (self.context.state.step, self.memory.errands.iter().filter_map(|it| it.every));
        let before = |every: u64| if step.is_multiple_of(every) { 0 } else { every - 1 - step % every };
        intervals.filter(|&every| every > 1).map(before).min().unwrap_or(u64::MAX)
    }

    pub(super) fn run_actions(&mut self) -> Result<(), Loud> {
        for place in 0..self.memory.errands.len() {
            let Errand { action, row, every, is_requested, .. } = self.memory.errands[place];
            let (is_asked, laps_alike) = match every {
                Some(every @ 2..) if !is_requested => is_due(self.context.state.step, every, self.period),
                _ => (is_requested || every.is_some(), u64::MAX),
            };
            self.cost += pace::SLOT;
            let refusal = self.refusal(action, row);
            if refusal.is_some_and(|laps| laps >= self.horizon.laps()) {
                continue;
            }
            let span = self.model.graph.nodes[self.model.graph.actions[action].node].span;
            self.horizon.subject = Hindrance::Action.at(span);
            match refusal {
                _ if !is_asked => self.horizon.cut(laps_alike.max(refusal.unwrap_or(1))),
                Some(laps @ 2..) => self.horizon.cut(laps),
                _ => {
                    self.horizon.cut(laps_alike);
                    self.run_action(place, refusal.is_some())?;
                }
            }
        }
        Ok(())
    }

    fn run_action(&mut self, place: usize, is_refused: bool) -> Result<(), Loud> {
        let Errand { action, row, succeeded, is_regular, .. } = self.memory.errands[place];
        // A rehearsal must come before a success, but few actions succeed in every lap.
        let is_rehearsed = is_refused || self.period > 1 || (is_regular && succeeded == self.last_lap);
        if is_rehearsed {
            self.rehearse(action, row);
        }
        if is_refused {
            return Ok(());
        }
        let (dropped, faults) = (self.context.events.dropped, self.context.events.faults.take());
        let mut dice = Timeless(self.context.state.seed);
        let runner = runner(self.context, self.actions, &mut dice, self.engine.interpreted_formulas());
        let verdict = runner.run_apart(action, row, false);
        let new_faults = self.context.events.faults.get();
        self.context.events.report(faults);
        self.cost += pace::ACTION;
        let is_told = self.context.events.dropped != dropped || !new_faults.is_empty();
        self.is_stirred |= is_told || verdict == Verdict::Succeeded;
        match verdict {
            Verdict::Withheld => return Err(self.loud(Hindrance::Instances)),
            Verdict::Overfull => return Err(self.loud(Hindrance::Size)),
            _ if (is_told && self.terms.is_heard) || new_faults.contains(Faults::BUDGET) => {
                return Err(self.loud(Hindrance::Event));
            }
            Verdict::Succeeded => self.conclude_success(place)?,
            Verdict::Refused => {}
        }
        match self.refusal(action, row) {
            _ if is_rehearsed => {}
            _ if verdict == Verdict::Succeeded => {
                self.is_odd = true;
                self.horizon.close();
            }
            Some(laps @ 2..) => self.horizon.cut(laps),
            _ => self.rehearse(action, row),
        }
        Ok(())
    }

    fn conclude_success(&mut self, place: usize) -> Result<(), Loud> {
        let Errand { action, row, .. } = self.memory.errands[place];
        let errand = &mut self.memory.errands[place];
        errand.is_regular = std::mem::replace(&mut errand.succeeded, self.lap) == self.last_lap;
        let declarations = &self.model.agenda.declarations;
        let declaration = &declarations[declarations.partition_point(|it| it.copies.end <= action.0)];
        let tracks = &self.memory.tracks;
        let is_stray = |(track, it): (&Track, &Reading)| {
            track.kind == CellKind::Stray && it.read(self.context.state) != 0
        };
        if declaration.is_mixed && row != self.root {
            // Its copies would have gone instance by instance.
            Err(self.loud(Hindrance::Spread))
        } else if self.has_strays && tracks.all.iter().zip(&tracks.readings).any(is_stray) {
            Err(self.loud(Hindrance::Request))
        } else {
            Ok(())
        }
    }

    /// If the engine knows that an action is refused, for how many laps its cells are sure to keep it so.
    #[inline(always)]
    fn refusal(&self, action: ActionId, row: Row) -> Option<u64> {
        let ranges = self.engine.refusal(action, self.context.state).filter(|_| row == Row::TOP)?;
        let (tracks, mut laps) = (&self.memory.tracks, self.horizon.laps());
        for &(column, range) in if laps > 1 { ranges } else { &[] } {
            if tracks.may_drift(column)
                && let Some(track) = tracks.find(&self.code.parts.numbers, Row::TOP, Cell::Column(column))
            {
                let drift = &tracks.all[track as usize].drift;
                laps = laps.min(laps_in_range(self.context.state, column as usize, drift, range));
            }
        }
        Some(laps)
    }

    /// An action's draws follow from how often it has succeeded, so they stay the same while no such count drifts.
    fn draws_repeat(&self) -> bool {
        let (nodes, tracks) = (&self.model.graph.nodes, &self.memory.tracks);
        tracks.listed.iter().all(|&track| nodes[tracks.all[track as usize].node].action.is_none())
    }

    fn rehearse(&mut self, action: ActionId, row: Row) {
        let mut counted = Counted::new();
        if self.horizon.is_open()
            && !self.rehearse_by(Some(&mut counted), |runner| {
                runner.run_apart(action, row, true) == Verdict::Refused
            })
        {
            counted.into_iter().for_each(|(track, addition)| self.memory.tracks.add_real(track, addition));
        }
    }

    /// Whether the game would be refused if it fired an action now. The horizon is kept to where it would.
    pub(super) fn refuses_action(&mut self, node: NodeId, row: Row, arguments: &[Argument]) -> bool {
        // The batches of long delays come and go, and so does the budget that they take.
        let is_budget_steady = self.terms.batch_budget == u64::MAX;
        self.rehearse_by(None, |mut runner| {
            runner.asking = Asking::Wave;
            let done = runner.run(action::Errand::Try(node, row, arguments));
            let is_sure =
                done.error.is_none() && !done.has_moved_rows && (is_budget_steady || !done.has_lacked_budget);
            done.refusal.is_some() && is_sure
        })
    }

    /// `run` tells whether the action is refused, and so does this.
    fn rehearse_by(
        &mut self,
        counted: Option<&mut Counted>,
        run: impl FnOnce(Runner<'_, Rehearsal<'_>>) -> bool,
    ) -> bool {
        let (mut dice, mut cost) = (Timeless(self.context.state.seed), pace::ACTION);
        let (mut moved_reals, draws_repeat) = (MovedReals::new(), self.draws_repeat());
        let rehearsal = Rehearsal {
            model: self.model,
            cells: (&self.code.parts.numbers, &self.memory.tracks),
            horizon: &mut self.horizon,
            period: self.period,
            need: Need::Value,
            draws_repeat,
            moved_reals: &mut moved_reals,
            counted,
            cost: &mut cost,
        };
        let is_refused = run(runner(self.context, self.actions, &mut dice, rehearsal));
        // A jump repeats only the additions of flows, and those to meters.
        if !moved_reals.is_empty() && !is_refused {
            self.horizon.close();
        }
        self.cost += cost;
        is_refused
    }
}

fn runner<'a, F>(
    context: &'a mut Context<'_>,
    memory: &'a mut ActionMemory,
    dice: &'a mut Timeless,
    formulas: F,
) -> Runner<'a, F> {
    Runner {
        model: context.model,
        state: context.state,
        events: context.events,
        eval: context.eval,
        turnover: context.turnover,
        memory,
        watched: context.watched,
        formulas,
        dice,
        observer: None,
        asking: Asking::Step,
        progress: Progress::default(),
    }
}

/// For how many laps a column of the top level stays in its range. That of a real amount is of its bits, at its present scale.
fn laps_in_range(state: &State, column: usize, drift: &Drift, range: Interval) -> u64 {
    let now = state.cell(Row::TOP, column);
    let below = now.wrapping_sub(range.lowest) as u64;
    match *drift {
        Drift::None => u64::MAX,
        Drift::Real(_) if range.span == 0 => 1,
        Drift::Real(each) => {
            let scale = state.cell(Row::TOP, column + 1);
            let [least, most] =
                each.map(|it| Real::from_bits((it.to_bits().0, it.to_bits().1 - scale)).to_f64());
            let [low, now, high] = [range.lowest, now, range.lowest.wrapping_add_unsigned(range.span)]
                .map(|bits| f64::from_bits(bits as u64).min(f64::MAX));
            let laps = |distance: f64, speed: f64| if speed > 0.0 { distance / speed } else { f64::MAX };
            ((laps(high - now, most).min(laps(now - low, -least)) * (1.0 - MARGIN)) as u64).saturating_add(1)
        }
        _ => {
            let line = Course { now: 0, drift: *drift }.line();
            let [fall, rise] = [(line, below), (line.negated(), range.span - below)];
            [fall, rise]
                .map(|(line, room)| Line { now: room.into(), ..line }.laps_from_zero())
                .into_iter()
                .min()
                .unwrap_or(1)
        }
    }
}

/// Leaves every expression to the evaluator, and keeps the horizon to where its result stays.
struct Rehearsal<'a> {
    model: &'a Compiled,
    cells: (&'a CellNumbers, &'a Tracks),
    horizon: &'a mut Horizon,
    period: u64,
    need: Need,
    draws_repeat: bool,
    /// The real pools that drift and that it has changed. Their rounding is then no longer known.
    moved_reals: &'a mut MovedReals,
    /// `None` if the run is only a trial, which counts nothing.
    counted: Option<&'a mut Counted>,
    cost: &'a mut u64,
}

impl Rehearsal<'_> {
    fn needs<T>(&mut self, need: Need) -> Option<T> {
        self.need = need;
        None
    }

    fn track(&self, node: NodeId, row: Row) -> Option<u32> {
        let (numbers, tracks) = self.cells;
        tracks.find(numbers, row, Cell::Column(self.model.layout.nodes[node].amount as u32))
    }

    fn drift(&self, node: NodeId, row: Row) -> Drift {
        self.track(node, row).map_or(Drift::None, |track| self.cells.1.all[track as usize].drift)
    }

    fn move_real(&mut self, pool: (NodeId, Row)) {
        if self.moved_reals.len() < self.moved_reals.inline_size() {
            self.moved_reals.push(pool);
        } else {
            self.horizon.close();
        }
    }

    /// Nothing reads a real meter and it has no `max`, so a jump need only repeat its additions.
    fn count(&mut self, meter: NodeId, addition: Real) {
        let track = self.track(meter, Row::TOP);
        let Some(counted) = &mut self.counted else { return };
        match track.filter(|_| counted.len() < counted.inline_size()) {
            Some(track) => counted.push((track, addition)),
            None => self.horizon.close(),
        }
    }
}

impl Formulas for Rehearsal<'_> {
    fn truth(&mut self, _: ExprId, _: u32, _: Scene<'_>) -> Option<bool> {
        self.needs(Need::Truth)
    }

    fn cut(&mut self, _: ExprId, _: u32, _: Scene<'_>) -> Option<(i64, bool)> {
        self.needs(Need::Cut)
    }

    fn evaluates(&mut self, expr: ExprId, row: Row, scene: Scene<'_>) {
        let need = std::mem::replace(&mut self.need, Need::Value);
        self.horizon.search(|laps| {
            let mut bounder =
                Bounder::new(self.model, scene.state, &self.cells, scene.locals, self.period, laps);
            let span = bounder.span(expr, row);
            let holds = span
                .map_or_else(|| self.draws_repeat && bounder.repeats(expr, row), |it| need.is_met_by(it))
                && (self.moved_reals.is_empty() || !bounder.has_read_real);
            *self.cost += 2 * pace::TASK * bounder.operators as u64;
            holds
        });
    }

    fn checks(
        &mut self,
        ends: [Option<(NodeId, Row)>; 2],
        rate: Value,
        (max, _): (i64, Option<Real>),
        is_any: bool,
        state: &State,
    ) {
        let model = self.model;
        for (end, gives) in ends.into_iter().zip([false, true]) {
            let Some((id, row)) = end.filter(|_| rate.sign().is_gt()) else { continue };
            let (node, drift) = (&model.graph.nodes[id], self.drift(id, row));
            if node.is_meter() && node.is_real() {
                return self.count(id, rate.to_inexact());
            }
            let is_self = row.table != TableId::TOP && model.graph.tables[row.table].self_pool == Some(id);
            let is_enough = match (node.real_min, rate.number) {
                (Some(min), _) => {
                    let (supply, rate) = (state.real(model, id, row).minus(min), rate.to_inexact());
                    let is_short = !gives && supply.compare(rate).is_lt();
                    match drift {
                        Drift::None => {}
                        Drift::Real(_)
                            if self.moved_reals.contains(&(id, row)) || (gives && node.max.is_some()) =>
                        {
                            self.horizon.close()
                        }
                        Drift::Real(each) if !gives => {
                            self.horizon.keep_real_side(supply, each, rate, magnitude(min))
                        }
                        _ => {}
                    }
                    if !is_short && !matches!(drift, Drift::None) {
                        self.move_real((id, row));
                    }
                    // A flow of whole numbers may just be met by an amount that rounding has left short.
                    !is_short || (matches!(drift, Drift::None) && supply.order(share(rate, 0.999)).is_gt())
                }
                (None, Number::Exact(rate)) => {
                    let (amount, columns) =
                        (Course { now: state.amount(model, id, row), drift }.line(), model.layout.nodes[id]);
                    let kept = if columns.holds_back { state.cell(row, columns.unripe()) } else { node.min };
                    let gap = if gives {
                        Line { now: max.into(), ..Line::default() }.minus(amount)
                    } else {
                        amount.less(kept.into())
                    };
                    self.horizon.keep_sign(gap.less(rate.numerator()))
                }
                (None, Number::Real(_)) => unreachable!("a real flow has real ends"),
            };
            // With less than all, or at both ends, the very amount matters.
            let is_exact =
                is_self || ends[0] == ends[1] || (!is_enough && (is_any || gives && node.max.is_none()));
            if is_exact && !matches!(drift, Drift::None) {
                self.horizon.close();
            }
            if !is_enough && !is_any {
                return;
            } else if !is_enough
                && ends.iter().flatten().any(|&(id, row)| !matches!(self.drift(id, row), Drift::None))
            {
                self.horizon.close();
            }
        }
    }

    fn takes_back(&mut self) {
        if self.counted.as_ref().is_some_and(|counted| !counted.is_empty()) {
            self.horizon.close();
        }
    }

    fn overwrites(&mut self, id: NodeId, row: Row) {
        let node = &self.model.graph.nodes[id];
        let has_more = node.by > 1 || node.instances.is_some() || !self.model.agenda.carries[id].is_empty();
        if has_more || (node.holds() && !matches!(self.drift(id, row), Drift::None)) {
            self.horizon.close();
        }
    }
}
