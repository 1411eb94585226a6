//! Takes many firings in one **stride**, where each does just what the one before did.
//!
//! It is a lap of one firing. With what a firing adds to each cell, every decision in the next tells for how many
//! firings it would go the same way. If that firing does add the same, then so will all up to the horizon.
//! So a stride costs a few firings, however many it takes.

mod actions;
mod nodes;

use super::course::{Drift, Line, Noise};
use super::exprs::{Bounder, Drifts};
use super::horizon::{Horizon, Limit, magnitude};
use super::reals::{self, MOST_ADDITIONS, repeat};
use super::span::Span;
use crate::compile::Compiled;
use crate::error::Error;
use crate::eval::Locals;
use crate::graph::{Assertion, NodeId};
use crate::memory::make_room;
use crate::number::{Real, Value};
use crate::state::{Row, State};

/// A firing that changes more cells than this is taken by itself.
const MOST_CHANGES: usize = 256;
/// The engine remembers a `sum` over a crowd, and bounds must go through it. Only so many firings pay for a row of that.
const FIRINGS_FOR_A_ROW: u64 = 256;

/// A cell that a firing writes.
#[derive(Clone, Copy, Debug)]
struct Change {
    row: Row,
    column: usize,
    /// Its value before the firing at hand.
    start: i64,
    gain: Gain,
}

#[derive(Clone, Copy, Debug)]
enum Gain {
    Whole(i64),
    /// It is the first word of this pool's real amount, which gains something between these two.
    Real(NodeId, [Real; 2]),
    /// It is the second word of such an amount.
    Scale,
}

/// What a firing adds to a real pool. Their order decides how the amount is rounded.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Addition {
    pool: NodeId,
    row: Row,
    amount: Real,
}

/// What each firing is taken to do.
#[derive(Debug, Default)]
struct Effect {
    changes: Vec<Change>,
    additions: Vec<Addition>,
    /// For how many rows an expression may be bounded.
    rows: usize,
}

#[derive(Debug, Default)]
pub(crate) struct Stride {
    effect: Effect,
    /// It counts the firing at hand.
    horizon: Horizon,
}

impl Drifts for Effect {
    #[inline]
    fn drift(&self, row: Row, column: usize) -> Drift {
        match self.find(row, column).map(|it| it.gain) {
            Some(Gain::Whole(gain)) => Drift::line(gain, Noise::default()),
            Some(Gain::Real(_, each)) => Drift::Real(each),
            Some(Gain::Scale) | None => Drift::None,
        }
    }

    fn size(&self) -> usize {
        self.changes.len() + self.rows
    }
}

impl Effect {
    #[inline]
    fn find(&self, row: Row, column: usize) -> Option<&Change> {
        self.changes.iter().find(|it| it.column == column && it.row == row)
    }

    /// The place of a cell's change, which is added if there is room.
    #[inline]
    fn enter(&mut self, row: Row, column: usize, start: i64) -> Option<usize> {
        self.changes.iter().position(|it| it.column == column && it.row == row).or_else(|| {
            (self.changes.len() < self.changes.capacity()).then(|| {
                self.changes.push(Change { row, column, start, gain: Gain::Whole(0) });
                self.changes.len() - 1
            })
        })
    }

    /// Fails if there is no room.
    fn add_real(&mut self, addition: Addition) -> Option<()> {
        (self.additions.len() < self.additions.capacity()).then(|| self.additions.push(addition))
    }

    fn additions_to(&self, pool: NodeId, row: Row) -> impl Iterator<Item = Real> + Clone {
        self.additions.iter().filter(move |it| it.pool == pool && it.row == row).map(|it| it.amount)
    }

    /// Has a real pool drift by its additions. Fails if there is no room.
    fn set_adrift(&mut self, model: &Compiled, state: &State, pool: NodeId, row: Row) -> Option<()> {
        let each = reals::drift(state.real(model, pool, row), self.additions_to(pool, row));
        for (column, gain) in (model.layout.nodes[pool].amount..).zip([Gain::Real(pool, each), Gain::Scale]) {
            let place = self.enter(row, column, state.cell(row, column))?;
            self.changes[place].gain = gain;
        }
        Some(())
    }

    /// The course of a whole number in a cell.
    #[inline]
    fn line(&self, state: &State, row: Row, column: usize) -> Line {
        let slope =
            if let Some(Change { gain: Gain::Whole(gain), .. }) = self.find(row, column) { *gain } else { 0 };
        Line { now: state.cell(row, column).into(), slope: slope.into(), noise: Noise::default() }
    }

    /// A real amount after so many firings from the start of the one at hand, and their number, which may be lower.
    fn real_after(&self, change: &Change, pool: NodeId, firings: u64) -> (Real, u64) {
        let scale = self.find(change.row, change.column + 1).expect("an amount has two words");
        repeat(Real::from_words([change.start, scale.start]), self.additions_to(pool, change.row), firings)
    }
}

/// What expressions are bounded on.
#[derive(Clone, Copy)]
struct Scene<'a> {
    model: &'a Compiled,
    state: &'a State,
    locals: &'a Locals,
}

impl Stride {
    /// Grows to match the model, one of whose actions may make so many `changes`.
    pub fn fit(&mut self, model: &Compiled, changes: usize) -> Result<(), Error> {
        let buttons = model.wakeable().map(|(actor, ..)| nodes::flows(model, actor).count());
        // Each end of a flow may have two words, and so may its meter.
        let most = changes.max(8 * buttons.max().unwrap_or(0)).min(MOST_CHANGES);
        make_room(&mut self.effect.changes, most)?;
        let has_reals = model.graph.nodes.iter().any(|node| node.is_real());
        make_room(&mut self.effect.additions, if has_reals { most / 2 } else { 0 })
    }

    /// Forgets what the last firing did, and looks up to so many ahead.
    #[inline]
    fn start(&mut self, state: &State, most: u32) {
        self.effect.changes.clear();
        self.effect.additions.clear();
        self.effect.rows = state.tables.iter().map(|rows| rows.len as usize).sum();
        self.horizon.limit = Limit { laps: most.into(), ..Limit::default() };
        self.fit_work_to_horizon();
    }

    /// Lets the bounds on an expression cost no more than the firings that they may save.
    #[inline]
    fn fit_work_to_horizon(&mut self) {
        self.effect.rows = self.effect.rows.min((self.horizon.laps() / FIRINGS_FOR_A_ROW) as usize);
    }

    /// Keeps the horizon to where something holds. No time passes in a lap.
    fn keep(&mut self, scene: Scene<'_>, mut holds: impl FnMut(&mut Bounder<'_>) -> bool) {
        let Scene { model, state, locals } = scene;
        self.fit_work_to_horizon();
        self.horizon.search(|laps| holds(&mut Bounder::new(model, state, &self.effect, locals, 0, laps)));
    }

    /// Keeps a real pool that drifts well able to give an amount, or to take it in below a `max`.
    fn keep_real_enough(&mut self, (amount, each): (Real, [Real; 2]), rate: Real, bound: Real, gives: bool) {
        let (figure, each) = match gives {
            true => (bound.minus(amount), [each[1], each[0]].map(|it| Real::default().minus(it))),
            false => (amount.minus(bound), each),
        };
        if figure.order(rate).is_gt() {
            self.horizon.keep_real_side(figure, each, rate, magnitude(bound).plus(magnitude(amount)));
        } else {
            self.horizon.close();
        }
    }

    /// After a firing that it has foreseen, takes as many more as are sure to do the same. It gives the number of all
    /// of them, which is 1 unless it is at least `fewest`.
    #[inline]
    pub fn take(&mut self, model: &Compiled, state: &mut State, fewest: u32) -> u32 {
        if self.horizon.laps() < fewest.into() || !self.is_borne_out(state) {
            return 1;
        }
        if let Some(laps) = MOST_ADDITIONS.checked_div(self.effect.additions.len() as u64) {
            self.horizon.cut(laps);
        }
        let firings = self.within_reach_of_reals(self.horizon.laps());
        if firings < fewest.into() {
            return 1;
        }
        // The firing has handed each of these cells to the game's transaction, and told the engine of it.
        for change @ &Change { row, column, .. } in &self.effect.changes {
            match change.gain {
                Gain::Whole(gain) => {
                    let rest = gain.wrapping_mul(firings as i64 - 1);
                    match delay_holding(model, row, column).filter(|_| rest > 0) {
                        // It joins the batch of the firing, and so needs no memory.
                        Some(delay) => _ = state.enter_delay(model, delay, row, rest),
                        None => *state.cell_mut(row, column) = state.cell(row, column).wrapping_add(rest),
                    }
                }
                Gain::Real(pool, _) => {
                    let words = self.effect.real_after(change, pool, firings).0.to_words();
                    (column..).zip(words).for_each(|(column, word)| *state.cell_mut(row, column) = word);
                }
                Gain::Scale => {}
            }
        }
        firings as u32
    }

    /// Whether the firing has done what it was taken to.
    #[inline]
    fn is_borne_out(&self, state: &State) -> bool {
        self.effect.changes.iter().all(|change @ &Change { row, column, start, .. }| match change.gain {
            Gain::Whole(gain) => start.checked_add(gain) == Some(state.cell(row, column)),
            Gain::Real(pool, _) => {
                let words = [column, column + 1].map(|column| state.cell(row, column));
                self.effect.real_after(change, pool, 1).0.to_words() == words
            }
            Gain::Scale => true,
        })
    }

    /// After that firing, keeps `end`s false and assertions true, or as they are if the game hears nothing. Each comes
    /// with the truth that is wanted of it.
    pub fn keep_checks<'a>(
        &mut self,
        model: &Compiled,
        state: &State,
        locals: &Locals,
        checks: impl Iterator<Item = (&'a Assertion, bool)>,
        is_muted: bool,
    ) {
        let scene = Scene { model, state, locals };
        for (&Assertion { table, test, .. }, wanted) in checks {
            let is_calm = |truth: Value| match is_muted {
                true => wanted || !truth.is_true(),
                false => truth.is_true() == wanted && truth.faults.is_empty(),
            };
            for row in scene.state.rows(table) {
                self.keep(scene, |bounder| {
                    bounder.span(test, row).and_then(Span::truth).is_some_and(is_calm)
                });
            }
        }
    }

    /// The most of so many firings for which the rounding of every real amount is quickly known.
    #[inline]
    fn within_reach_of_reals(&self, firings: u64) -> u64 {
        self.effect.changes.iter().fold(firings, |firings, change| match change.gain {
            Gain::Real(pool, _) => self.effect.real_after(change, pool, firings).1,
            _ => firings,
        })
    }
}

/// The delay whose batches a cell counts.
#[inline]
fn delay_holding(model: &Compiled, row: Row, column: usize) -> Option<NodeId> {
    let mut delays = model.layout.tables[row.table].delays.iter().copied();
    delays.find(|&delay| model.layout.nodes[delay].unripe() == column)
}

/// Whether an amount is more than a number: it begins or ends instances.
#[inline]
fn has_instances(model: &Compiled, id: NodeId) -> bool {
    let node = &model.graph.nodes[id];
    node.instances.is_some() || model.graph.tables[node.table].self_pool == Some(id)
}
