//! Skips steps, and ends in the very state that stepping would.
//!
//! A model falls into **units** that share no changing cell: its [parts](crate::ir::parts), or each instance's share
//! of one. A **look** takes every unit to the same later step, one after the other.
//!
//! A unit takes its steps in **laps** of one period, which is 1 unless its steps are found to repeat. It runs the IR on
//! the real state, and takes each cell to change in this lap and every later one as it did in the last. So each value
//! has a **course**, and each decision tells for how many laps it would go the same way: the **horizon**. If the lap
//! does change the cells as was supposed, then so will all up to the horizon, and the unit jumps there.
//!
//! A step that the game would hear of, that begins or ends an instance, or that lots decide, is **loud**. The look ends
//! before it, and the world takes it as it takes any other.

mod actions;
mod buttons;
mod cause;
mod course;
mod delays;
mod dice;
mod exprs;
mod formulas;
mod gates;
mod history;
mod horizon;
mod inputs;
mod joint;
mod journal;
mod laps;
mod lookout;
mod moves;
mod pace;
mod reals;
mod reserve;
mod run;
mod sources;
mod span;
mod stride;
mod tracks;
mod unit;

use std::ops::Range;

pub use cause::{Cause, Hindrance};
pub use lookout::{Claim, Lookout, Outlook};
pub(crate) use reals::add_again;
pub(crate) use stride::Stride;

use crate::action::ActionMemory;
use crate::compile::{BATCH_COST, Compiled, Phase, is_long_delay};
use crate::error::Error;
use crate::exec::{Code, Context, Engine};
use crate::graph::{Action, Id, NodeId};
use crate::ir::parts::PartId;
use crate::number::Faults;
use crate::state::{Row, State};
use joint::{Joint, each_part};
use journal::Journal;
use laps::Reach;
use pace::{Allowance, Pace};
use unit::{Loud, Terms, Unit};

/// A wait is likely to end long before its last step, so no more than so many lend their share to its looks.
const MOST_LENDERS: u64 = 1 << 28;

/// What a world needs to skip.
#[derive(Debug, Default)]
pub(crate) struct Skipper {
    memory: unit::Memory,
    journal: Journal,
    pub pace: Pace,
    /// The part that ended the last look. It goes first, as then the others need not be put back.
    first_part: usize,
    /// How many batches the delays had room for when it was last sized.
    batch_capacity: usize,
    /// Present if it is for waits.
    joint: Option<Joint>,
}

/// What the units have told the game, which it did not hear.
#[derive(Clone, Copy, Default)]
struct Unheard {
    faults: Faults,
    dropped: u64,
}

/// How a look has gone so far.
struct Look {
    from: u64,
    to: u64,
    work: u64,
    /// The places of the units that stand at `to`. The others stand at `from`.
    arrived: Range<usize>,
    unheard: Unheard,
    /// What has brought `to` forward, if something has, and in which part.
    stop: Option<(Option<Cause>, PartId)>,
}

/// A low estimate of what a step of the world costs.
pub(crate) fn step_cost(code: &Code, state: &State) -> u64 {
    let of_tables = code.parts.sizes.iter().zip(&state.tables).map(|(size, rows)| size * u64::from(rows.len));
    16 + of_tables.sum::<u64>() / 16
}

/// Whether nothing is asked that a quiet step, with the actions that it triggers, does not allow for.
fn is_quiet(model: &Compiled, code: &Code, state: &State) -> bool {
    let is_clear = |(id, action): (_, &Action)| {
        let (actor, table) = (model.wiring.actor_of[action.node], model.graph.nodes[action.node].table);
        let request = (!code.parts.is_triggered[id]).then_some(model.layout.requested[actor]);
        let mut flags = request.into_iter().chain(model.layout.activated[actor]);
        flags.all(|flag| {
            state.tables[table].flag_column(flag.column as usize).iter().all(|it| it & flag.mask == 0)
        })
    };
    code.first_step_for(state) == Some(0) && model.graph.actions.entries().all(is_clear)
}

/// The terms of a look with so many units. `None` if the batches of long delays might use up the budget.
fn terms(context: &Context<'_>, units: usize) -> Option<Terms> {
    let (model, state) = (context.model, &*context.state);
    let long =
        model.wiring.slow_delays.iter().map(|&it| &model.graph.nodes[it]).filter(|it| is_long_delay(it));
    let per_step = long.map(|it| u64::from(state.tables[it.table].len) * BATCH_COST).sum::<u64>();
    let (left, is_heard) = (state.budget_left(model), !context.events.muted && context.events.has_room());
    match per_step {
        0 => Some(Terms { is_heard, spare_budget: left, batch_budget: u64::MAX }),
        _ => (left / 4 > per_step).then(|| Terms {
            is_heard,
            spare_budget: left / 4,
            batch_budget: left / 2 / units as u64,
        }),
    }
}

impl Skipper {
    /// One whose lookout is a button's. [`Self::fit`] must follow.
    pub fn for_waits(model: &Compiled) -> Result<Self, Error> {
        Ok(Self { joint: Some(Joint::new(model)?), ..Self::default() })
    }

    /// Starts to wait up to so many steps for a `user` node. Earlier waits have no bearing on it.
    pub fn start_wait(&mut self, model: &Compiled, code: &Code, button: NodeId, steps: u64, step_cost: u64) {
        self.joint.iter_mut().for_each(|joint| joint.inputs.find(model, button));
        self.pace.forget();
        self.pace.start(steps.min(MOST_LENDERS), step_cost);
        // The joint goes first, so that no other part goes further than the wait.
        self.first_part = code.parts.tables.len();
    }

    /// Skips up to so many steps. It gives how much of `work` it has used, which may be up to twice that.
    pub fn look(
        &mut self,
        engine: &mut Engine,
        context: &mut Context<'_>,
        actions: &mut ActionMemory,
        steps: u64,
        work: u64,
        lookout: Option<&mut dyn Lookout>,
    ) -> u64 {
        let (model, code, from) = (context.model, engine.code.clone(), context.state.step);
        let first_cost = 4 * step_cost(&code, context.state);
        self.joint.iter_mut().for_each(|joint| joint.join(&code.parts));
        let parts = each_part(&code.parts, self.joint.as_ref(), 0);
        let count = parts.map(|(_, table)| context.state.tables[table].len as usize).sum::<usize>();
        // The step's number must stay a whole number in range.
        let to = from.saturating_add(steps.min(self.pace.window())).min(i64::MAX as u64);
        let terms = match terms(context, count.max(1)).filter(|_| to > from) {
            Some(terms) if is_quiet(model, &code, context.state) => terms,
            terms => {
                let hindrance = if terms.is_some() { Hindrance::Request } else { Hindrance::Size };
                self.pace.note_look(0, first_cost, Some(Some(hindrance.anywhere())));
                return 0;
            }
        };

        // With no room in the queue, events are only counted.
        let events = &mut *context.events;
        let (capacity, is_muted) = (std::mem::take(&mut events.capacity), std::mem::take(&mut events.muted));
        let before = Unheard { faults: events.faults.take(), dropped: std::mem::take(&mut events.dropped) };
        context.watched = context.watched.filter(|_| terms.is_heard);
        let mut unit = Unit {
            model,
            code: &code,
            engine,
            context,
            actions,
            memory: &mut self.memory,
            terms,
            lookout: lookout.map(|it| it as _),
            joint: self.joint.as_ref(),
            looks_out: false,
            tasks: &[],
            root: Row::TOP,
            weight: 1,
            has_strays: false,
            reads_reals: false,
            is_stirred: false,
            is_odd: false,
            ir: code.function(code.parts.step).1,
            first_value: 0,
            period: 1,
            lap: 0,
            last_lap: 0,
            dropped: 0,
            step_tick: 0,
            phase: Phase::PushAny,
            horizon: Default::default(),
            outer_laps: 0,
            is_tight: false,
            blurred: None,
            cost: first_cost,
        };
        let mut look = Look { from, to, work, arrived: 0..0, unheard: Unheard::default(), stop: None };
        look.scout(&mut unit, &mut self.journal, &mut self.pace, self.first_part, count);
        let late_work = look.bring_the_rest(&mut unit, self.first_part);

        self.pace.note_look(look.to - from, unit.cost, look.stop.map(|it| it.0));
        self.first_part = look.stop.map_or(self.first_part, |it| it.1.index());
        context.state.step = look.to;
        if look.to > from {
            context.state.waves = 0;
        }
        context.state.align_delays();
        let events = &mut *context.events;
        (events.capacity, events.muted) = (capacity, is_muted);
        events.faults.set(before.faults | look.unheard.faults);
        events.dropped = before.dropped.wrapping_add(if is_muted { 0 } else { look.unheard.dropped });
        engine.forget();
        work - look.work + late_work
    }
}

/// Calls `visit` for each unit with its place among them, for as long as that gives true.
fn each_unit(
    unit: &mut Unit<'_, '_>,
    first_part: usize,
    mut visit: impl FnMut(&mut Unit<'_, '_>, usize, PartId, Row) -> bool,
) {
    let mut place = 0;
    for (part, table) in each_part(&unit.code.parts, unit.joint, first_part) {
        for root in unit.context.state.rows(table) {
            if !visit(unit, place, part, root) {
                return;
            }
            place += 1;
        }
    }
}

impl Unheard {
    /// Takes what a unit has just told.
    fn take(unit: &mut Unit<'_, '_>) -> Self {
        Self {
            faults: unit.context.events.faults.take(),
            dropped: std::mem::take(&mut unit.context.events.dropped),
        }
    }

    fn add(&mut self, other: Self) {
        (self.faults, self.dropped) = (self.faults | other.faults, self.dropped.wrapping_add(other.dropped));
    }
}

impl Look {
    /// Finds how far all units can go. Those that went further are put back, and so are those that the journal cannot keep.
    fn scout(
        &mut self,
        unit: &mut Unit<'_, '_>,
        journal: &mut Journal,
        pace: &mut Pace,
        first_part: usize,
        count: usize,
    ) {
        journal.clear();
        each_unit(unit, first_part, |unit, place, part, root| {
            let (mark, is_last) = (journal.mark(), place + 1 == count);
            unit.context.state.step = self.from;
            let share = if is_last { self.work } else { self.work.div_ceil(2) };
            let mut allowance = pace.allowance(share);
            let is_saved = |unit: &Unit<'_, '_>, journal: &mut Journal| {
                journal.save(unit).then_some(()).ok_or(Loud(Hindrance::Size.anywhere()))
            };
            let reach = match unit.bind(part, root).and_then(|()| is_saved(unit, journal)) {
                Ok(()) => unit.go_to(self.to, &mut allowance),
                Err(Loud(cause)) => Reach { step: self.from, is_spoiled: true, cause: Some(cause), taken: 0 },
            };
            let unheard = Unheard::take(unit);
            self.work -= share - allowance.work;
            reach.cause.filter(|_| !reach.is_spoiled).inspect(|&cause| pace.tally.add(cause, reach.taken));
            unit.context.state.step = self.from;

            let is_kept = !reach.is_spoiled
                && (reach.step < self.to || self.arrived.end == place || self.arrived.is_empty());
            if reach.step < self.to {
                journal.restore(unit, [0; 3], mark);
                journal.drop_before(mark);
                (self.to, self.arrived, self.unheard) = (reach.step, 0..0, Unheard::default());
                // A few steps tell little, as a unit has yet to learn what changes.
                self.stop = Some((reach.cause.filter(|_| reach.is_spoiled || reach.taken >= 4), part));
            }
            let mark = if self.arrived.is_empty() { [0; 3] } else { mark };
            if is_kept && (is_last || self.to == self.from || !journal.is_too_long()) {
                self.arrived = if self.arrived.is_empty() { place } else { self.arrived.start }..place + 1;
                self.unheard.add(unheard);
            } else {
                journal.restore(unit, mark, journal.mark());
                journal.truncate(mark);
            }
            self.to > self.from
        });
    }

    /// Takes the other units to where all can go, and gives the work of that.
    fn bring_the_rest(&mut self, unit: &mut Unit<'_, '_>, first_part: usize) -> u64 {
        let mut allowance = Allowance::ANY;
        each_unit(unit, first_part, |unit, place, part, root| {
            if self.to > self.from && !self.arrived.contains(&place) {
                unit.context.state.step = self.from;
                let reached = unit.bind(part, root).map(|()| unit.go_to(self.to, &mut allowance).step);
                assert!(
                    reached.is_ok_and(|step| step == self.to),
                    "a unit can go as far as it has gone before"
                );
                self.unheard.add(Unheard::take(unit));
            }
            self.to > self.from
        });
        u64::MAX - allowance.work
    }
}
