//! The successors of a flat model's states, put together from those of its pieces.
//!
//! A piece reads few bits of a state, and those recur in many states. So the reference step is run
//! on a piece once for each of its inputs, and most states are never unpacked.

mod division;
mod memo;

use std::sync::Arc;

pub(crate) use division::{Division, Piece};
use memo::Memo;
use micromach::tooling::graph::AssertionId;
use micromach::tooling::{self, Row};

use crate::interner::Interner;
use crate::pack::bits::{self, trimmed};
use crate::step::{Flow, Outcome, Stepper, Witness};
use crate::{Actions, Limit, Rules};

/// In a check's memo, a true `end`. Other words are false assertions.
const ENDED: u64 = u64::MAX;

/// The words of a piece's entry that come before its outcomes.
const COUNT: usize = 0;
/// How many of them go with any outcome of the other pieces. With `--actions one`, the rest need those to wait.
const FREE: usize = 1;
const WORK: usize = 2;
const HEADER: usize = 3;

#[derive(Debug)]
pub(crate) struct Assembler {
    division: Arc<Division>,
    actions: Actions,
    /// How many words each state and outcome is padded to.
    width: usize,
    pieces: Vec<Memo>,
    checks: Vec<Memo>,
    /// For a width that is not compiled in: the state at hand, a key, and what all successors share.
    scratch: Vec<u64>,
    /// The pieces that have several outcomes, each with the start of its entry.
    open: Vec<(usize, usize)>,
    products: Vec<u64>,
    found: Interner,
    words: Vec<u64>,
}

/// Why the successors could not be put together.
enum Hitch {
    /// An outcome has so many words.
    Wider(usize),
    Limit(Limit),
}

impl From<Limit> for Hitch {
    fn from(limit: Limit) -> Self {
        Self::Limit(limit)
    }
}

/// Takes what is found in a state.
pub(crate) trait Sink {
    /// An assertion is false. The state then has no successors.
    fn violation(&mut self, assertion: AssertionId);

    fn successor(&mut self, words: &[u64]) -> Result<(), Limit>;
}

impl Assembler {
    pub(crate) fn new(division: &Arc<Division>, actions: Actions) -> Self {
        Self {
            division: Arc::clone(division),
            actions,
            width: 0,
            pieces: Vec::new(),
            checks: Vec::new(),
            scratch: Vec::new(),
            open: Vec::new(),
            products: Vec::new(),
            found: Interner::default(),
            words: Vec::new(),
        }
    }

    /// Forgets all outcomes, so that a witness sees them again.
    pub(crate) fn forget(&mut self) {
        self.widen(self.width);
    }

    #[cold]
    fn widen(&mut self, width: usize) {
        self.width = width;
        self.pieces = self.division.pieces.iter().map(|piece| Memo::new(&piece.inputs.mask, width)).collect();
        self.checks = self.division.checks.iter().map(|check| Memo::new(&check.inputs.mask, width)).collect();
    }

    /// Checks a state and, if `goes_on`, finds what its steps lead to, perhaps some twice. Gives the
    /// work that they stand for, or `None` if the state is final or violates an assertion.
    /// The witness sees only the runs that had not been made before.
    pub(crate) fn expand(
        &mut self,
        state: &[u64],
        goes_on: bool,
        (stepper, witness): (&mut Stepper, &mut impl Witness),
        sink: &mut impl Sink,
    ) -> Result<Option<u64>, Limit> {
        let mut width = state.len().max(1);
        loop {
            if width > self.width {
                self.widen(width);
            }
            let driver = (&mut *stepper, &mut *witness);
            // The usual widths are compiled in, so that their loops unroll.
            let result = match self.width {
                1 => self.expand_in(&mut [0; 3], state, goes_on, driver, sink),
                2 => self.expand_in(&mut [0; 6], state, goes_on, driver, sink),
                3 => self.expand_in(&mut [0; 9], state, goes_on, driver, sink),
                width => {
                    let mut scratch = std::mem::take(&mut self.scratch);
                    scratch.clear();
                    scratch.resize(3 * width, 0);
                    let result = self.expand_in(&mut scratch, state, goes_on, driver, sink);
                    self.scratch = scratch;
                    result
                }
            };
            match result {
                Ok(work) => return Ok(work),
                Err(Hitch::Limit(limit)) => return Err(limit),
                Err(Hitch::Wider(words)) => width = words,
            }
        }
    }

    /// `scratch` is three times the width, and zero.
    #[inline(always)]
    fn expand_in(
        &mut self,
        scratch: &mut [u64],
        words: &[u64],
        goes_on: bool,
        (stepper, witness): (&mut Stepper, &mut impl Witness),
        sink: &mut impl Sink,
    ) -> Result<Option<u64>, Hitch> {
        let width = scratch.len() / 3;
        let (state, rest) = scratch.split_at_mut(width);
        let (key, shared) = rest.split_at_mut(width);
        state.iter_mut().zip(bits::padded(words, width)).for_each(|(place, word)| *place = word);
        if !self.passes_checks(state, key, stepper, sink)? || !goes_on {
            return Ok(None);
        }
        shared[0] = stepper.setting.packer.next_phase(state);
        self.open.clear();
        let mut work = 0;
        for index in 0..self.pieces.len() {
            let start = match self.pieces[index].find(state, key) {
                Some(start) => start,
                None => self.learn_piece(index, &Vec::from(&*key), stepper, witness)?,
            };
            let entry = &self.pieces[index].words()[start..][..HEADER + width];
            work += entry[WORK];
            if entry[COUNT] == 1 {
                shared.iter_mut().zip(&entry[HEADER..]).for_each(|(shared, word)| *shared |= word);
            } else {
                self.open.push((index, start));
            }
        }
        if self.open.is_empty() {
            sink.successor(trimmed(shared))?;
            return Ok(Some(work + 1));
        }
        let mut left = stepper.setting.limits.branching;
        left -= self.combine(shared, None, left, sink)?;
        for position in if self.actions == Actions::One { 0..self.open.len() } else { 0..0 } {
            left -= self.combine(shared, Some(position), left, sink)?;
        }
        Ok(Some(work + stepper.setting.limits.branching - left))
    }

    #[inline(always)]
    fn passes_checks(
        &mut self,
        state: &[u64],
        key: &mut [u64],
        stepper: &mut Stepper,
        sink: &mut impl Sink,
    ) -> Result<bool, Limit> {
        let mut passes = true;
        for index in 0..self.checks.len() {
            let start = match self.checks[index].find(state, key) {
                Some(start) => start,
                None => self.learn_check(index, &Vec::from(&*key), stepper)?,
            };
            let words = self.checks[index].words();
            for &failure in &words[start + 1..][..words[start] as usize] {
                passes = false;
                if failure != ENDED {
                    sink.violation(AssertionId(failure as u32));
                }
            }
        }
        Ok(passes)
    }

    /// Finds every combination of the open pieces' outcomes in which only `acting` is not free, and gives how many there are.
    #[inline(always)]
    fn combine(
        &mut self,
        shared: &[u64],
        acting: Option<usize>,
        most: u64,
        sink: &mut impl Sink,
    ) -> Result<u64, Limit> {
        let (width, pieces, open) = (shared.len(), &self.pieces, &self.open);
        let choices = |position: usize| {
            let entry = &pieces[open[position].0].words()[open[position].1..];
            let (first, end) =
                if acting == Some(position) { (entry[FREE], entry[COUNT]) } else { (0, entry[FREE]) };
            &entry[HEADER + first as usize * width..HEADER + end as usize * width]
        };
        let count =
            (0..open.len()).fold(1u64, |count, at| count.saturating_mul((choices(at).len() / width) as u64));
        if count > most {
            return Err(Limit::Branching);
        } else if count == 0 {
            return Ok(0);
        }
        // Like an odometer: row n + 1 of `products` is row n with the choice of the nth piece.
        let (rows, places) = (&mut self.products, &mut self.words);
        rows.resize((open.len() + 1) * width, 0);
        rows[..width].copy_from_slice(shared);
        places.clear();
        places.resize(open.len(), 0);
        let mut changed = 0;
        loop {
            for position in changed..open.len() {
                let choice = &choices(position)[places[position] as usize..][..width];
                let (before, after) = rows[position * width..][..2 * width].split_at_mut(width);
                after
                    .iter_mut()
                    .zip(before)
                    .zip(choice)
                    .for_each(|((after, before), word)| *after = *before | word);
            }
            sink.successor(trimmed(&rows[open.len() * width..][..width]))?;
            let has_more = |&position: &usize| places[position] as usize + width < choices(position).len();
            let Some(position) = (0..open.len()).rfind(has_more) else { return Ok(count) };
            places[position] += width as u64;
            places[position + 1..].fill(0);
            changed = position;
        }
    }

    #[inline(never)]
    fn learn_check(&mut self, index: usize, key: &[u64], stepper: &mut Stepper) -> Result<usize, Limit> {
        let check = &self.division.checks[index];
        stepper.load_fields(key, &check.inputs.fields, None)?;
        self.words.clear();
        self.words.push(0);
        stepper.eval(|eval| {
            self.words.extend(check.tests.iter().filter_map(|test| {
                match (test.assertion, eval.is_true(test.expr, Row::TOP).0) {
                    (Some(assertion), false) => Some(u64::from(assertion.0)),
                    (None, true) => Some(ENDED),
                    _ => None,
                }
            }));
        })?;
        self.words[0] = self.words.len() as u64 - 1;
        Ok(self.checks[index].insert(key, &self.words))
    }

    /// Runs the reference step on one piece, in every way.
    #[inline(never)]
    fn learn_piece<W: Witness>(
        &mut self,
        index: usize,
        key: &[u64],
        stepper: &mut Stepper,
        witness: &mut W,
    ) -> Result<usize, Hitch> {
        let (piece, setting) = (&self.division.pieces[index], Arc::clone(&stepper.setting));
        let (mut free, mut widest, mut is_full) = (0, 0, false);
        stepper.load_fields(key, &piece.inputs.fields, Some(index))?;
        self.found.clear();
        let rules = Rules { actions: self.actions, ..Rules::default() };
        stepper.transitions(rules, false, witness, &mut |outcome: Outcome<'_, W>| {
            setting.packer.pack_fields(tooling::state(outcome.world), &piece.outputs, &mut self.words);
            self.found.intern(&self.words);
            widest = widest.max(self.words.len());
            if outcome.action.is_wait() || rules.actions == Actions::Any {
                free = self.found.len();
            }
            is_full = 8 * (self.found.len() * widest.max(key.len())) as u64 > setting.limits.memory / 8;
            if is_full { Flow::Break(()) } else { Flow::Continue(()) }
        })?;
        if is_full {
            return Err(Limit::Memory.into());
        } else if widest > self.width {
            return Err(Hitch::Wider(widest));
        }
        self.words.clear();
        self.words.extend([self.found.len() as u64, free as u64, stepper.work().saturating_sub(1)]);
        for outcome in 0..self.found.len() as u32 {
            self.words.extend(bits::padded(self.found.get(outcome), self.width));
        }
        Ok(self.pieces[index].insert(key, &self.words))
    }
}
