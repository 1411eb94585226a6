//! The successors of a flat model's states, put together from those of its pieces.
//!
//! A piece reads few bits of a state, and those recur in many states. So its outcomes are found
//! once for each of its inputs, and most states are never unpacked.

mod division;
mod learner;
mod memo;
mod product;

use std::sync::Arc;

pub(crate) use division::{Division, Piece};
use learner::{COUNT, ENDED, FREE, HEADER, Learner, WORK};
use memo::Memo;
use micromach::tooling::graph::AssertionId;
use product::{Product, add_bits};

use crate::pack::bits;
use crate::situation::Situations;
use crate::step::{Stepper, Witness};
use crate::{Actions, Limit, Limits};

#[derive(Debug)]
pub(crate) struct Assembler {
    learner: Learner,
    /// How many words each state and outcome is padded to.
    width: usize,
    pieces: Vec<Memo>,
    checks: Vec<Memo>,
    /// For a width that is not compiled in: the state at hand, and what all successors share.
    scratch: Vec<u64>,
    /// Where each piece's entry for the state at hand starts.
    starts: Vec<usize>,
    product: Product,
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

    /// The words may end in zeros.
    fn successor(&mut self, words: &[u64]) -> Result<(), Limit>;
}

impl Assembler {
    pub(crate) fn new(division: &Arc<Division>, actions: Actions) -> Self {
        Self {
            learner: Learner::new(division, actions),
            width: 0,
            pieces: Vec::new(),
            checks: Vec::new(),
            scratch: Vec::new(),
            starts: vec![0; division.pieces.len()],
            product: Product::default(),
        }
    }

    /// Forgets all outcomes, so that a witness sees them again.
    pub(crate) fn forget(&mut self) {
        self.widen(self.width);
        self.learner.situations.iter_mut().for_each(Situations::forget);
    }

    #[cold]
    fn widen(&mut self, width: usize) {
        self.width = width;
        self.pieces =
            self.learner.division.pieces.iter().map(|piece| Memo::new(&piece.inputs, width)).collect();
        self.checks =
            self.learner.division.checks.iter().map(|check| Memo::new(&check.inputs, width)).collect();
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
                1 => self.expand_in(&mut [0; 2], state, goes_on, driver, sink),
                2 => self.expand_in(&mut [0; 4], state, goes_on, driver, sink),
                3 => self.expand_in(&mut [0; 6], state, goes_on, driver, sink),
                width => {
                    let mut scratch = std::mem::take(&mut self.scratch);
                    scratch.clear();
                    scratch.resize(2 * width, 0);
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

    /// `scratch` is twice the width, and zero.
    #[inline(always)]
    fn expand_in(
        &mut self,
        scratch: &mut [u64],
        words: &[u64],
        goes_on: bool,
        (stepper, witness): (&mut Stepper, &mut impl Witness),
        sink: &mut impl Sink,
    ) -> Result<Option<u64>, Hitch> {
        let width = scratch.len() / 2;
        let (state, shared) = scratch.split_at_mut(width);
        state.iter_mut().zip(bits::padded(words, width)).for_each(|(place, word)| *place = word);
        if !self.passes_checks(state, stepper, sink)? || !goes_on {
            return Ok(None);
        }
        shared[0] = stepper.setting.packer.next_phase(state);
        // A piece is open if it has several outcomes.
        let (mut work, mut open) = (0, 0u64);
        for (index, (memo, start)) in self.pieces.iter_mut().zip(&mut self.starts).enumerate() {
            *start = match memo.find(state) {
                Some(start) => start,
                None => self.learner.learn_piece(index, memo, memo.key(state), stepper, witness)?,
            };
            let entry = &memo.words()[*start..*start + HEADER + width];
            work += entry[WORK];
            add_bits(shared, &entry[HEADER..]);
            open |= u64::from(entry[COUNT] > 0) << index;
        }
        let mut count = self.combine(shared, (open, None), &stepper.setting.limits, sink)?;
        if self.learner.actions == Actions::One {
            for acting in (0..self.pieces.len()).filter(|index| open >> index & 1 == 1) {
                let limits = stepper.setting.limits;
                let left = Limits { branching: limits.branching.saturating_sub(count), ..limits };
                count += self.combine(shared, (open, Some(acting)), &left, sink)?;
            }
        }
        Ok(Some(work + count))
    }

    #[inline(always)]
    fn passes_checks(
        &mut self,
        state: &[u64],
        stepper: &mut Stepper,
        sink: &mut impl Sink,
    ) -> Result<bool, Limit> {
        let mut passes = true;
        for (index, memo) in self.checks.iter_mut().enumerate() {
            let start = match memo.find(state) {
                Some(start) => start,
                None => self.learner.learn_check(index, memo, memo.key(state), stepper)?,
            };
            let count = memo.words()[start] as usize;
            if count > 0 {
                passes = false;
                let failures = memo.words()[start + 1..][..count].iter().filter(|&&failure| failure != ENDED);
                failures.for_each(|&failure| sink.violation(AssertionId(failure as u32)));
            }
        }
        Ok(passes)
    }

    /// Finds every combination of the open pieces' outcomes in which only `acting` is not free, and gives how many there are.
    #[inline(always)]
    fn combine(
        &mut self,
        shared: &[u64],
        (open, acting): (u64, Option<usize>),
        limits: &Limits,
        sink: &mut impl Sink,
    ) -> Result<u64, Limit> {
        let (width, pieces, starts) = (shared.len(), &self.pieces, &self.starts);
        let rows = self.product.of(
            shared,
            open,
            #[inline(always)]
            move |index| {
                let entry = &pieces[index].words()[starts[index]..];
                let (first, end) =
                    if acting == Some(index) { (entry[FREE], entry[COUNT]) } else { (0, entry[FREE]) };
                &entry[HEADER + width..][first as usize * width..end as usize * width]
            },
            limits,
        )?;
        for row in rows.chunks_exact(width) {
            sink.successor(row)?;
        }
        Ok((rows.len() / width) as u64)
    }
}
