//! Fills in what a memo lacks, by the reference step.

use std::sync::Arc;

use micromach::tooling::reading::{self, Row};

use super::memo::Memo;
use super::{Division, Hitch};
use crate::interner::Interner;
use crate::pack::bits::padded;
use crate::step::{Flow, Outcome, Stepper, Witness};
use crate::{Actions, Limit, Rules};

/// A check's entry is a count and so many failures. This one is a true `end`, and others are false assertions.
pub(super) const ENDED: u64 = u64::MAX;

/// A piece's entry is a header, the bits that all successors get, and so many outcomes to choose from.
/// A lone outcome is no choice.
pub(super) const COUNT: usize = 0;
/// How many of them go with any outcome of the other pieces. With `--actions one`, the rest need those to wait.
pub(super) const FREE: usize = 1;
pub(super) const WORK: usize = 2;
pub(super) const HEADER: usize = 3;

#[derive(Debug)]
pub(super) struct Learner {
    pub(super) division: Arc<Division>,
    pub(super) actions: Actions,
    found: Interner,
    words: Vec<u64>,
}

impl Learner {
    pub(super) fn new(division: &Arc<Division>, actions: Actions) -> Self {
        Self { division: Arc::clone(division), actions, found: Interner::default(), words: Vec::new() }
    }

    #[inline(never)]
    pub(super) fn learn_check(
        &mut self,
        index: usize,
        memo: &mut Memo,
        key: Vec<u64>,
        stepper: &mut Stepper,
    ) -> Result<usize, Limit> {
        let check = &self.division.checks[index];
        stepper.load_fields(&key, &check.inputs.fields, None)?;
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
        Ok(memo.insert(&key, &self.words))
    }

    /// Runs the reference step on one piece, in every way.
    #[inline(never)]
    pub(super) fn learn_piece<W: Witness>(
        &mut self,
        index: usize,
        memo: &mut Memo,
        key: Vec<u64>,
        stepper: &mut Stepper,
        witness: &mut W,
    ) -> Result<usize, Hitch> {
        let (piece, setting) = (&self.division.pieces[index], Arc::clone(&stepper.setting));
        let (mut free, mut widest, mut is_full) = (0, 0, false);
        stepper.load_fields(&key, &piece.inputs.fields, Some(index))?;
        self.found.clear();
        let rules = Rules { actions: self.actions, ..Rules::default() };
        stepper.transitions(rules, false, witness, &mut |outcome: Outcome<'_, W>| {
            setting.packer.pack_fields(reading::state(outcome.world), &piece.outputs, &mut self.words);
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
        } else if widest > key.len() {
            return Err(Hitch::Wider(widest));
        }
        let choices = if self.found.len() == 1 { 0 } else { self.found.len() };
        self.words.clear();
        self.words.extend([choices as u64, free as u64, stepper.work().saturating_sub(1)]);
        if choices > 0 {
            self.words.resize(HEADER + key.len(), 0);
        }
        for outcome in 0..self.found.len() as u32 {
            self.words.extend(padded(self.found.get(outcome), key.len()));
        }
        Ok(memo.insert(&key, &self.words))
    }
}
