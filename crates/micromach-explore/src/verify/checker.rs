//! The verifier's worker.

use micromach::World;
use micromach::tooling::graph::AssertionId;
use micromach::tooling::reading::{self, Row};
use std::sync::Arc;

use super::findings::Sightings;
use crate::piece::{Assembler, Sink};
use crate::search::{Batch, Worker};
use crate::situation::{Situations, Survey};
use crate::step::{Flow, Outcome, Setting, Stepper};
use crate::{Limit, Rules};

/// A run of the whole step takes as long as so many successors that are put together from pieces.
const WHOLE_RUN_COST: u64 = 16;

#[repr(align(128))]
pub(super) struct Checker {
    pub(super) stepper: Stepper,
    pub(super) sightings: Sightings,
    rules: Rules,
    /// Finds the steps of a flat model without actions.
    assembler: Option<Assembler>,
    /// Finds those of a flat model with actions.
    situations: Option<Situations>,
    violations: Vec<(AssertionId, Row)>,
    words: Vec<u64>,
}

impl Checker {
    pub(super) fn new(setting: &Arc<Setting>, start: &World, rules: Rules) -> Result<Self, Limit> {
        let undivided = setting.packer.flat().filter(|_| setting.division().is_none());
        let survey = undivided.map(|flat| Arc::new(Survey::of_whole(setting.model(), flat, &setting.traits)));
        Ok(Self {
            stepper: Stepper::new(setting, start)?,
            sightings: Sightings::new(setting.model()),
            rules,
            assembler: setting.division().map(|division| Assembler::new(division, rules.actions)),
            situations: survey.map(|survey| Situations::new(&survey, rules.actions, 1)),
            violations: Vec::new(),
            words: Vec::new(),
        })
    }

    /// Tells of a state's violations or else, if `goes_on`, of its successors. Gives the work that took.
    pub(super) fn examine(
        &mut self,
        state: &[u64],
        goes_on: bool,
        sink: &mut impl Sink,
    ) -> Result<u64, Limit> {
        let Self { stepper, sightings, rules, words, .. } = self;
        let steps_work = if let Some(assembler) = &mut self.assembler {
            match assembler.expand(state, goes_on, (stepper, sightings), sink)? {
                Some(work) if rules.fire => stepper.load(state).map(|()| Some(work))?,
                work => return Ok(work.unwrap_or(1)),
            }
        } else {
            stepper.load(state)?;
            stepper.violations(&mut self.violations)?;
            self.violations.dedup_by_key(|&mut (assertion, _)| assertion);
            self.violations.iter().for_each(|&(assertion, _)| sink.violation(assertion));
            if !goes_on || !self.violations.is_empty() || stepper.is_final()? {
                return Ok(1);
            }
            match &mut self.situations {
                Some(situations) => {
                    situations.steps(state, stepper, sightings, |outcome| sink.successor(outcome))?;
                    Some(0)
                }
                None => None,
            }
        };
        let (setting, mut added) = (Arc::clone(&stepper.setting), Ok(()));
        let mut visit = |outcome: Outcome<'_, Sightings>| {
            setting.packer.pack(reading::state(outcome.world), words);
            added = sink.successor(words);
            if added.is_ok() { Flow::Continue(()) } else { Flow::Break(()) }
        };
        match steps_work {
            Some(_) => stepper.firings(*rules, sightings, &mut visit)?,
            None => stepper.transitions(*rules, false, sightings, &mut visit)?,
        }
        added.map(|()| steps_work.unwrap_or(0) + stepper.work().saturating_mul(WHOLE_RUN_COST))
    }
}

impl Sink for Batch<AssertionId> {
    fn violation(&mut self, assertion: AssertionId) {
        self.note(assertion);
    }

    #[inline(always)]
    fn successor(&mut self, words: &[u64]) -> Result<(), Limit> {
        self.add(words, 0)
    }
}

impl Worker for Checker {
    type Note = AssertionId;

    #[inline]
    fn expand(&mut self, number: u32, state: &[u64], batch: &mut Batch<AssertionId>) -> Result<u64, Limit> {
        // What was seen in a later state must be seen again, now that it happens earlier.
        if number < self.sightings.state {
            self.assembler.iter_mut().for_each(Assembler::forget);
            self.situations.iter_mut().for_each(Situations::forget);
        }
        self.sightings.state = number;
        self.examine(state, true, batch)
    }
}
