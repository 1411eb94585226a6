//! Fills in what a memo lacks, by the reference step.

use std::sync::Arc;

use micromach::tooling::reading::Row;

use super::memo::Memo;
use super::{Division, Hitch};
use crate::pack::bits::padded;
use crate::situation::Situations;
use crate::step::{Stepper, Witness};
use crate::{Actions, Limit};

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
    /// Those of each piece.
    pub(super) situations: Vec<Situations>,
    words: Vec<u64>,
}

impl Learner {
    pub(super) fn new(division: &Arc<Division>, actions: Actions) -> Self {
        let pieces = &division.pieces;
        let situations =
            pieces.iter().map(|piece| Situations::new(&piece.survey, actions, pieces.len())).collect();
        Self { division: Arc::clone(division), actions, situations, words: Vec::new() }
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

    /// Finds every outcome of one piece.
    #[inline(never)]
    pub(super) fn learn_piece<W: Witness>(
        &mut self,
        index: usize,
        memo: &mut Memo,
        key: Vec<u64>,
        stepper: &mut Stepper,
        witness: &mut W,
    ) -> Result<usize, Hitch> {
        stepper.load_fields(&key, &self.division.pieces[index].inputs.fields, Some(index))?;
        let (words, mut widest) = (&mut self.words, 0);
        words.clear();
        words.resize(HEADER + key.len(), 0);
        let tally = self.situations[index].steps(&key, stepper, witness, |outcome| {
            widest = widest.max(outcome.len());
            words.extend(padded(outcome, key.len()));
            Ok(())
        })?;
        if widest > key.len() {
            return Err(Hitch::Wider(widest));
        } else if tally.outcomes == 1 {
            words.drain(HEADER..HEADER + key.len());
        } else {
            words[COUNT] = tally.outcomes;
        }
        (words[FREE], words[WORK]) = (tally.free, stepper.work().saturating_sub(1));
        Ok(memo.insert(&key, words))
    }
}
