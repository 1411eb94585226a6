//! The cells of a unit: what each did in the last lap, and so what it is taken to do in the next.

use super::cause::Hindrance;
use super::course::{Course, Drift, Noise};
use super::horizon::Horizon;
use super::reals::{self, MOST_ADDITIONS};
use super::sources::Sources;
use crate::compile::Compiled;
use crate::error::Error;
use crate::graph::{NodeId, TableId};
use crate::hash::chain;
use crate::ir::Cell;
use crate::ir::parts::{CellKind, CellNumbers, Changing};
use crate::memory::{make_room, zeroed};
use crate::number::Real;
use crate::state::{Row, State};

const NONE: u32 = u32::MAX;

/// A cell in one row, with a value that it had.
#[derive(Clone, Copy, Debug)]
pub(super) struct Reading {
    pub row: Row,
    pub cell: Cell,
    pub value: i64,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Track {
    pub kind: CellKind,
    pub node: NodeId,
    pub drift: Drift,
    /// What each lap is taken to add besides pulses, and what this one did. For a real amount they are hashes of its additions.
    expected: i64,
    pub change: i64,
    is_listed: bool,
    has_moved: bool,
    /// The first and the last of a real amount's additions, and whether it has had more than fit.
    additions: [u32; 2],
    has_lost_some: bool,
    pub rivalry: Rivalry,
}

/// What the moves of one phase have done at a node so far.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Rivalry {
    pub phase: u64,
    pub taken: Course,
    pub given: Course,
    /// At a real pool, both together.
    pub real: Real,
    pub has_lacked_room: bool,
}

#[derive(Debug, Default)]
pub(super) struct Tracks {
    /// Each cell as it was when the lap began.
    pub readings: Vec<Reading>,
    pub all: Vec<Track>,
    /// Those that have a drift, or have changed in this lap.
    pub listed: Vec<u32>,
    /// A bit for each column, modulo their number, that is set if one of those has a drift.
    drifting: [u64; 8],
    /// For each cell of the model: its first track plus 1, the row of that, and how many rows follow.
    places: Vec<[u32; 3]>,
    /// What the lap has added to real amounts, each with the next of the same amount.
    additions: Vec<(Real, u32)>,
}

impl Reading {
    #[inline(always)]
    pub fn read(&self, state: &State) -> i64 {
        read(state, self.row, self.cell)
    }
}

#[inline(always)]
pub(super) fn read(state: &State, row: Row, cell: Cell) -> i64 {
    match cell {
        Cell::Column(column) => state.cell(row, column as usize),
        Cell::Flag(flag) => -i64::from(state.flag(row, flag)),
    }
}

impl Tracks {
    pub fn reserve(&mut self, cells: usize, tracks: usize, additions: usize) -> Result<(), Error> {
        if self.places.len() < cells {
            self.places = zeroed(cells, 1)?;
        } else {
            // A cell that other code has changed may stand still in this.
            self.places.fill([0; 3]);
        }
        make_room(&mut self.readings, tracks)?;
        make_room(&mut self.all, tracks)?;
        make_room(&mut self.listed, tracks)?;
        make_room(&mut self.additions, additions)
    }

    pub fn clear(&mut self) {
        self.readings.clear();
        self.all.clear();
        self.listed.clear();
        self.additions.clear();
    }

    /// Follows a cell in these rows, if there is room.
    pub fn add(
        &mut self,
        numbers: &CellNumbers,
        it: &Changing,
        rows: std::ops::Range<u32>,
        state: &State,
    ) -> bool {
        if self.all.len() + rows.len() > self.all.capacity() {
            return false;
        }
        self.places[numbers.of(it.table, it.cell)] =
            [self.all.len() as u32 + 1, rows.start, rows.len() as u32];
        for row in rows.map(|index| Row { table: it.table, index }) {
            self.readings.push(Reading { row, cell: it.cell, value: read(state, row, it.cell) });
            self.all.push(Track {
                kind: it.kind,
                node: it.node,
                drift: Drift::None,
                expected: 0,
                change: 0,
                is_listed: false,
                has_moved: false,
                additions: [NONE; 2],
                has_lost_some: false,
                rivalry: Rivalry::default(),
            });
        }
        true
    }

    /// The track of a cell that the unit reads, unless that never changes.
    #[inline(always)]
    pub fn find(&self, numbers: &CellNumbers, row: Row, cell: Cell) -> Option<u32> {
        let [first, first_row, count] = self.places[numbers.of(row.table, cell)];
        let index = row.index.wrapping_sub(first_row);
        (index < count).then(|| first - 1 + index)
    }

    #[inline(always)]
    pub fn course(&self, numbers: &CellNumbers, state: &State, row: Row, cell: Cell) -> Course {
        let drift = self.find(numbers, row, cell).map_or(Drift::None, |track| self.all[track as usize].drift);
        Course { now: read(state, row, cell), drift }
    }

    #[inline]
    pub fn list(&mut self, track: u32) {
        if !std::mem::replace(&mut self.all[track as usize].is_listed, true) {
            self.listed.push(track);
        }
    }

    pub fn add_real(&mut self, index: u32, addition: Real) {
        self.list(index);
        let (track, link) = (&mut self.all[index as usize], self.additions.len() as u32);
        track.change =
            chain(chain(track.change as u64, addition.to_bits().0), addition.to_bits().1 as u64) as i64;
        if self.additions.len() == self.additions.capacity() {
            return track.has_lost_some = true;
        }
        match track.additions {
            [NONE, _] => track.additions[0] = link,
            [_, last] => self.additions[last as usize].1 = link,
        }
        track.additions[1] = link;
        self.additions.push((addition, NONE));
    }

    pub fn additions(&self, track: u32) -> impl Iterator<Item = Real> + Clone {
        let at = |link: u32| self.additions.get(link as usize);
        std::iter::successors(at(self.all[track as usize].additions[0]), move |it| at(it.1)).map(|it| it.0)
    }

    /// The track of the second word of a real amount.
    pub fn scale_of(&self, numbers: &CellNumbers, track: u32) -> u32 {
        let Reading { row, cell, .. } = self.readings[track as usize];
        let scale = if let Cell::Column(column) = cell {
            self.find(numbers, row, Cell::Column(column + 1))
        } else {
            None
        };
        scale.expect("both words of an amount change")
    }

    pub fn real(&self, track: u32, state: &State, model: &Compiled) -> Real {
        state.real(model, self.all[track as usize].node, self.readings[track as usize].row)
    }

    /// Finds what the lap has done, and closes the horizon unless that was expected. It gives a hash of the changes.
    pub fn measure(
        &mut self,
        model: &Compiled,
        state: &State,
        sources: &Sources,
        horizon: &mut Horizon,
    ) -> (u64, bool) {
        let mut stray = None;
        let (top, mut next) = (&state.tables[TableId::TOP].cells[..], 0);
        let has_changed = |it: &Reading| match (it.row.table, it.cell) {
            (TableId::TOP, Cell::Column(column)) => top[column as usize] != it.value,
            _ => it.read(state) != it.value,
        };
        while let Some(index) = self.readings[next..].iter().position(has_changed).map(|found| next + found) {
            let (reading, now) = (self.readings[index], self.readings[index].read(state));
            next = index + 1;
            self.readings[index].value = now;
            self.list(index as u32);
            let track = &mut self.all[index];
            track.has_moved = true;
            match (track.kind, now.checked_sub(reading.value)) {
                (CellKind::Remainder, _) => {}
                (CellKind::Real, _) if matches!(track.drift, Drift::Real(_)) => {}
                (CellKind::Real, _) => stray = Some(track.node),
                (CellKind::Count, Some(change)) => track.change = change,
                (_, change) => (stray, track.change) = (Some(track.node), change.unwrap_or(0)),
            }
        }
        for effect in &sources.effects {
            let (track, count) = (&mut self.all[effect.track as usize], sources.count(effect.source));
            match effect.gain.checked_mul(count as i64).and_then(|gained| track.change.checked_sub(gained)) {
                Some(change) => track.change = change,
                None => stray = Some(track.node),
            }
        }
        let mut hash = 0u64;
        for &index in &self.listed {
            let track = &self.all[index as usize];
            let is_expected = match (track.kind, track.drift) {
                (CellKind::Real, Drift::None) => true,
                _ => track.change == track.expected && !track.has_lost_some,
            };
            stray = stray.or((!is_expected).then_some(track.node));
            hash = hash.wrapping_add(if track.change == 0 {
                0
            } else {
                chain(index.into(), track.change as u64)
            });
        }
        if let Some(laps) = MOST_ADDITIONS.checked_div(self.additions.len() as u64) {
            horizon.cut(laps.max(1));
        }
        if let Some(node) = stray {
            horizon.subject = Hindrance::Unsteady.at(model.graph.nodes[node].span);
            horizon.close();
        }
        (hash, stray.is_none())
    }

    /// Takes each real amount that drifts to go on as this lap has begun. Nothing may have read its drift yet.
    pub fn renew_real_drifts(&mut self, model: &Compiled, state: &State) {
        for place in 0..self.listed.len() {
            let index = self.listed[place];
            // The meter of an action has its additions later in the step.
            if let Track { drift: Drift::Real(_), node, change, expected, .. } = self.all[index as usize]
                && change != expected
                && !(change == 0 && model.graph.nodes[node].is_meter())
            {
                let drift = Drift::Real(reals::drift(self.real(index, state, model), self.additions(index)));
                (self.all[index as usize].drift, self.all[index as usize].expected) = (drift, change);
            }
        }
    }

    /// Takes the next lap to be like the last, or if that `was_odd`, like the one before.
    pub fn expect(&mut self, model: &Compiled, state: &State, sources: &Sources, was_odd: bool) {
        for place in 0..self.listed.len() {
            let index = self.listed[place];
            let track = &mut self.all[index as usize];
            if was_odd && track.kind == CellKind::Count {
                track.change = track.expected;
            }
            let moves_on =
                std::mem::take(&mut track.has_moved) && track.additions[0] != NONE && !track.has_lost_some;
            let drift = match track.kind {
                CellKind::Count => Drift::line(track.change, Noise::default()),
                CellKind::Real if moves_on => {
                    Drift::Real(reals::drift(self.real(index, state, model), self.additions(index)))
                }
                _ => Drift::None,
            };
            let track = &mut self.all[index as usize];
            track.expected = if matches!(drift, Drift::None) { 0 } else { track.change };
            (track.drift, track.change, track.additions, track.has_lost_some) = (drift, 0, [NONE; 2], false);
        }
        for effect in &sources.effects {
            let track = &mut self.all[effect.track as usize];
            let mut noise = Course { now: 0, drift: track.drift }.line().noise;
            if sources.is_held(effect.source) {
                track.expected = track
                    .expected
                    .wrapping_add(effect.gain.wrapping_mul(sources.count(effect.source) as i64));
            } else {
                noise = noise.plus(sources.noise(effect.source).times(effect.gain));
            }
            track.drift = Drift::line(track.expected, noise);
        }
        let all = &mut self.all;
        self.listed.retain(|&index| {
            let track = &mut all[index as usize];
            track.is_listed = !matches!(track.drift, Drift::None);
            track.is_listed
        });
        self.additions.clear();
        self.drifting = Default::default();
        for &index in &self.listed {
            if let Cell::Column(column) = self.readings[index as usize].cell {
                self.drifting[column as usize / 64 % 8] |= 1 << (column % 64);
            }
        }
    }

    /// A quick test, which is never false for a column that has a drift.
    #[inline(always)]
    pub fn may_drift(&self, column: u32) -> bool {
        self.drifting[column as usize / 64 % 8] >> (column % 64) & 1 != 0
    }

    /// Takes no cell to change.
    pub fn forget(&mut self) {
        for index in self.listed.drain(..) {
            let track = &mut self.all[index as usize];
            (track.drift, track.expected, track.is_listed) = (Drift::None, 0, false);
        }
    }
}
