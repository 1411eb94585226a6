//! Takes many firings of a node at once, where they repeat one another in a way that no stride can foresee.
//!
//! The engine runs a round of firings as an experiment, and traces its decisions. If the same round
//! decides alike in a state that lies many rounds further along the line, so does every round between.

use super::World;
use crate::compile::{ActorId, BATCH_COST, Compiled};
use crate::error::Error;
use crate::events::Events;
use crate::exec::Trace;
use crate::memory::make_room;
use crate::state::{Row, State};

/// The most firings after which the decisions may come round again.
const LONGEST_ROUND: usize = 256;
/// With fewer firings to go than this, a look costs more than it can save.
pub(super) const WORTHWHILE: u32 = 2_048;

/// When to look. Looks that find nothing come ever more seldom, so firings that never repeat hardly pay for them.
pub(super) struct Pace {
    next_look: u32,
    wait: u32,
    /// The wait after a look that has paid.
    shortest: u32,
}

impl Pace {
    pub const OF_STRIDES: Self = Self { next_look: 0, wait: 4, shortest: 1 };
    pub const OF_BULKS: Self =
        Self { next_look: LONGEST_ROUND as u32, wait: LONGEST_ROUND as u32, shortest: LONGEST_ROUND as u32 };

    #[inline]
    pub fn is_due(&self, count: u32) -> bool {
        count >= self.next_look
    }

    pub fn note(&mut self, count: u32, has_paid: bool) {
        self.wait = if has_paid { self.shortest } else { self.wait.saturating_mul(4) };
        self.next_look = count.saturating_add(self.wait);
    }
}

/// A cell of the fired row or of one around it. An experiment changes no others.
#[derive(Debug)]
struct Course {
    row: Row,
    column: usize,
    start: i64,
    /// What a round adds.
    change: i64,
}

impl Course {
    /// A count that goes below zero would make a state that no game can reach.
    fn after(&self, rounds: u32) -> Option<i64> {
        let value = self.start.checked_add(self.change.checked_mul(rounds.into())?)?;
        (value >= 0 || self.start < 0).then_some(value)
    }
}

/// The memory for a look.
#[derive(Debug, Default)]
pub(super) struct Courses(Vec<Course>);

impl Courses {
    pub fn fit(&mut self, model: &Compiled, state: &State) -> Result<(), Error> {
        if model.wakeable().next().is_none() {
            return Ok(());
        }
        make_room(&mut self.0, state.tables.iter().map(|rows| rows.cells.len() / rows.stride).sum())
    }
}

/// What some firings did, besides changing cells.
#[derive(Clone, Copy, PartialEq)]
struct Round {
    firings: u32,
    waves: u64,
    trace: Trace,
}

struct Experiment<'a> {
    world: &'a mut World,
    actor: ActorId,
    row: Row,
    courses: &'a mut [Course],
}

impl World {
    /// Takes up to `most` firings, if they repeat, and gives their number.
    #[cold]
    pub(super) fn fire_in_bulk(&mut self, actor: ActorId, row: Row, most: u32) -> Result<u32, Error> {
        let mut courses = std::mem::take(&mut self.scratch.courses.0);
        courses.clear();
        for row in outwards(&self.state, row) {
            let rows = &self.state.tables[row.table];
            let course = |column| Course { row, column, start: rows.cell(column, row.index), change: 0 };
            courses.extend((0..rows.cells.len() / rows.stride).map(course));
        }
        courses.iter().for_each(|course| self.state.keep_cell(course.row, course.column));
        // An experiment changes only those cells, and would fill a transaction's log with them.
        let undo = self.state.undo.take();
        let (events, waves) = (std::mem::replace(&mut self.events, Events::none()), self.state.waves);
        let mut experiment = Experiment { world: self, actor, row, courses: &mut courses };
        let is_heard = !events.muted && events.has_room();
        let found = experiment.find_rounds(most, is_heard);
        experiment.put(found.map_or(0, |(_, count)| count));
        (self.events, self.state.waves, self.scratch.trace) = (events, waves, None);
        self.state.undo = undo;
        // A spoiled experiment leaves results that are wrong.
        self.engine.forget();

        let result = found.map_or(Ok(0), |(round, count)| self.take_rounds(round, count, row, &courses));
        self.scratch.courses.0 = courses;
        result
    }

    /// Adds the rest to the cells, which are in place already.
    fn take_rounds(&mut self, round: Round, count: u32, row: Row, courses: &[Course]) -> Result<u32, Error> {
        let (model, mut result) = (self.program.compiled(), Ok(count * round.firings));
        self.state.waves = self.state.waves.wrapping_add(round.waves * u64::from(count));
        self.events.dropped += if self.events.muted { 0 } else { round.trace.acts * u64::from(count) };
        let mut around = Some(row);
        while let Some(row) = around {
            let first = courses.iter().position(|course| course.row == row).unwrap_or_default();
            for &delay in &model.layout.tables[row.table].delays {
                let unripe = &courses[first + model.layout.nodes[delay].unripe()];
                if unripe.change > 0 {
                    *self.state.cell_mut(row, unripe.column) = unripe.start;
                    self.state.keep_entry(
                        row.table,
                        row.index..row.index + 1,
                        model.layout.nodes[delay].queue,
                    );
                    let entered = self.state.enter_delay(model, delay, row, unripe.change * i64::from(count));
                    result = entered.and(result);
                }
            }
            around = outwards(&self.state, row).nth(1);
        }
        self.check_state();
        result
    }
}

impl Experiment<'_> {
    /// A round, and how many times it comes. Each act of a watched node must be told while the queue `is_heard`.
    fn find_rounds(&mut self, most: u32, is_heard: bool) -> Option<(Round, u32)> {
        let (model, state) = (self.world.program.compiled(), &self.world.state);
        // An experiment takes no batches, so it would not see them use up the budget.
        let delays = model.layout.tables.iter().map(|table| table.delays.len() as u64).sum::<u64>();
        if delays > 0 && state.budget_left(model) <= delays * BATCH_COST {
            return None;
        }
        let firings = self.find_length()?;
        self.put(0);
        self.run(firings)?;
        for course in self.courses.iter_mut() {
            course.change = self.world.state.cell(course.row, course.column).checked_sub(course.start)?;
            // A meter that one round fills may have counted too little.
            if course.change == i64::MAX {
                return None;
            }
        }
        let round = self.round_after(0, firings).filter(|round| !is_heard || round.trace.acts == 0)?;

        // Doubling keeps each state that is tried near those that are known to be sound.
        let (mut sound, mut unsound, mut is_doubling) = (1, most / firings + 1, true);
        while unsound - sound > 1 {
            let half = (unsound - sound) / 2;
            let count = sound + if is_doubling { half.min(sound) } else { half };
            if self.round_after(count - 1, firings) == Some(round) {
                sound = count;
            } else {
                (unsound, is_doubling) = (count, false);
            }
        }
        Some((round, sound))
    }

    /// After how many firings the decisions seem to repeat.
    fn find_length(&mut self) -> Option<u32> {
        // The first firing also refreshes whatever was stale.
        self.run(1)?;
        let mut hashes = [0; 2 * LONGEST_ROUND];
        for hash in &mut hashes {
            *hash = self.run(1)?.trace.hash;
        }
        let repeats = |&length: &usize| hashes[length..] == hashes[..hashes.len() - length];
        (1..=LONGEST_ROUND).find(repeats).map(|length| length as u32)
    }

    /// The round that follows so many others, if it keeps every cell on its course.
    fn round_after(&mut self, rounds: u32, firings: u32) -> Option<Round> {
        self.courses.iter().try_for_each(|course| course.after(rounds + 1).map(drop))?;
        self.put(rounds);
        let round = self.run(firings)?;
        let is_kept = |it: &Course| it.after(rounds + 1) == Some(self.world.state.cell(it.row, it.column));
        self.courses.iter().all(is_kept).then_some(round)
    }

    /// Gives the cells their values after so many rounds.
    fn put(&mut self, rounds: u32) {
        let World { program, state, engine, .. } = &mut *self.world;
        for course in self.courses.iter() {
            let value = course.after(rounds).expect("only rounds that fit are tried");
            let before = std::mem::replace(state.cell_mut(course.row, course.column), value);
            // What reads a cell that moves must run again, so that its decisions are in the trace.
            if before != value || course.change != 0 {
                engine.touch(course.row.table, course.column);
            }
        }
        // An experiment that was given up may have left some triggered.
        for (_, table, flag) in program.compiled().wakeable() {
            let row = outwards(state, self.row).find(|row| row.table == table);
            row.into_iter().for_each(|row| state.set_flag(row, flag, false));
        }
        engine.may_be_jammed = true;
    }

    /// Fires, unless something happens that a trace cannot vouch for.
    fn run(&mut self, firings: u32) -> Option<Round> {
        let world = &mut *self.world;
        (world.scratch.trace, world.state.waves) = (Some(Trace::default()), 0);
        for _ in 0..firings {
            let is_sound = |world: &World| world.scratch.trace.is_some_and(|trace| !trace.is_spoiled);
            if world.fire_once(self.actor, self.row) != Ok(None) || !is_sound(world) {
                return None;
            }
            world.check_assertions();
            if world.find_end().is_some() || !is_sound(world) {
                return None;
            }
        }
        Some(Round { firings, waves: world.state.waves, trace: world.scratch.trace? })
    }
}

/// A row and those around it, out to the top level.
fn outwards(state: &State, row: Row) -> impl Iterator<Item = Row> {
    std::iter::successors(Some(row), |&row| (row != Row::TOP).then(|| state.parent(row)))
}
