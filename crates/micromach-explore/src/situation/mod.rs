//! The steps of a flat model's states, found once for all the states that are in the same situation.
//!
//! A step does not see how much a pool holds. It sees which conditions are true, what the rates are, and whether the pool
//! runs short or overflows. A pool is *ample* if it can pay all that one step might ask of it, and has room for all that
//! might come. A state's *situation* is all that its step sees, and so leaves out the amounts of ample pools. Of a pool
//! that deals only in fixed sums, it has only which of those the pool can pay and take.
//!
//! From two states in one situation the reference makes the same runs, in the same order, and each moves the same
//! amounts. So it is run from the first, and its outcomes serve the second once the pools are shifted.

mod describe;
mod sums;
mod survey;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use describe::Description;
use micromach::tooling::reading;
pub(crate) use survey::Survey;

use crate::interner::{Interner, Lists};
use crate::pack::Shift;
use crate::pack::bits::{padded, trimmed};
use crate::step::{Flow, Outcome, Stepper, Witness};
use crate::{Actions, Limit};

/// The share of the memory limit that one worker's situations may take. Beyond it they start afresh.
const MEMORY_SHARE: u64 = 64;

/// An entry is a header, the amounts of the pools in the state from which it was found, and the outcomes.
const OUTCOMES: usize = 0;
const FREE: usize = 1;
const WORK: usize = 2;
/// How many words each outcome has.
const WIDTH: usize = 3;
const HEADER: usize = 4;

/// The situations that a piece, or a whole model, has been in.
#[derive(Debug)]
pub(crate) struct Situations {
    survey: Arc<Survey>,
    actions: Actions,
    /// How many of its kind share the worker's memory.
    sharers: u64,
    known: Interner,
    /// One for each that is known.
    entries: Lists,
    here: Description,
    found: Interner,
    words: Vec<u64>,
    shift: Shift,
}

/// How many outcomes a state has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Tally {
    pub(crate) outcomes: u64,
    /// So many come first and leave the player free to act elsewhere, as `--actions one` may not.
    pub(crate) free: u64,
}

impl Situations {
    pub(crate) fn new(survey: &Arc<Survey>, actions: Actions, sharers: usize) -> Self {
        let (known, entries, here, found, words, shift) = Default::default();
        let (survey, sharers) = (Arc::clone(survey), sharers as u64);
        Self { survey, actions, sharers, known, entries, here, found, words, shift }
    }

    /// Forgets all outcomes, so that a witness sees them again.
    pub(crate) fn forget(&mut self) {
        self.known.clear();
        self.entries.truncate(0);
    }

    /// Visits each outcome of a step once, in the order of [`Stepper::steps`]. The stepper has just come to `state`, and
    /// is left with the work that this stands for. The witness sees only the runs of a new situation.
    pub(crate) fn steps(
        &mut self,
        state: &[u64],
        stepper: &mut Stepper,
        witness: &mut impl Witness,
        mut visit: impl FnMut(&[u64]) -> Result<(), Limit>,
    ) -> Result<Tally, Limit> {
        stepper.eval_ahead(|eval| self.here.describe(&self.survey, state, eval))?;
        let number = match self.known.find(&self.here.key) {
            Some(number) => number,
            None => self.learn(state, stepper, witness)?,
        };
        let (header, rest) = self.entries.get(number as usize).split_at(HEADER);
        let (amounts, outcomes) = rest.split_at(self.here.amounts.len());
        stepper.set_work(header[WORK]);

        let (packer, width, mut widest) = (&stepper.setting.packer, header[WIDTH] as usize, state.len());
        let flat = packer.flat().expect("only a flat model has a survey");
        let phase = if self.survey.is_whole { packer.next_phase(state) } else { 0 };
        let changes = self
            .here
            .amounts
            .iter()
            .zip(amounts)
            .map(|(&now, &then)| i128::from(now) - i128::from(then as i64));
        self.shift.prepare(width, phase, self.survey.pools.iter().map(|pool| pool.placed).zip(changes));
        for outcome in outcomes.chunks_exact(width) {
            self.shift.apply(flat, outcome, &mut self.words);
            let words = trimmed(&self.words);
            widest = widest.max(words.len());
            visit(words)?;
        }
        match are_too_many(header[OUTCOMES], widest, stepper.setting.limits.memory) {
            true => Err(Limit::Memory),
            false => Ok(Tally { outcomes: header[OUTCOMES], free: header[FREE] }),
        }
    }

    /// Runs the reference step in every way, and gives the number of the new situation.
    #[inline(never)]
    fn learn<W: Witness>(
        &mut self,
        state: &[u64],
        stepper: &mut Stepper,
        witness: &mut W,
    ) -> Result<u32, Limit> {
        let setting = Arc::clone(&stepper.setting);
        let (mut free, mut width) = (0, 1);
        self.found.clear();
        let flow = stepper.steps(self.actions, false, witness, &mut |outcome: Outcome<'_, W>| {
            setting.packer.pack_fields(reading::state(outcome.world), &self.survey.outputs, &mut self.words);
            self.found.intern(&self.words);
            width = width.max(self.words.len());
            if outcome.action.is_wait() || self.actions == Actions::Any {
                free = self.found.len();
            }
            let widest = state.len().max(self.words.len());
            match are_too_many(self.found.len() as u64, widest, setting.limits.memory) {
                true => Flow::Break(()),
                false => Flow::Continue(()),
            }
        })?;
        if flow.is_break() {
            return Err(Limit::Memory);
        }
        if self.known.bytes() + self.entries.bytes() > setting.limits.memory / MEMORY_SHARE / self.sharers {
            self.forget();
        }
        self.words.clear();
        self.words.extend([self.found.len() as u64, free as u64, stepper.work(), width as u64]);
        self.words.extend(self.here.amounts.iter().map(|&amount| amount as u64));
        for outcome in 0..self.found.len() as u32 {
            self.words.extend(padded(self.found.get(outcome), width));
        }
        self.entries.push(&self.words);
        Ok(self.known.intern(&self.here.key).0)
    }
}

/// Whether the outcomes of one state, of so many words each, take more than their share of the memory limit.
fn are_too_many(outcomes: u64, width: usize, memory: u64) -> bool {
    8 * outcomes * width as u64 > memory / 8
}
