//! What keeps a model stepping.

use crate::graph::Span;

/// Why steps had to be taken one by one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Hindrance {
    /// A rate, a condition or a comparison gives another result.
    #[default]
    Formula,
    /// An origin runs short or a target fills up, or they cease to.
    Shortage,
    /// An amount does not change by the same in each step or period.
    Unsteady,
    /// An interval comes due, or a `carry` flow has gathered a whole.
    Interval,
    /// Something enters or leaves a delay.
    Delay,
    /// An action succeeds, or may take another path.
    Action,
    /// Dice decide what happens.
    Dice,
    /// Under `fair`, lots decide who gets something.
    Lots,
    /// An instance begins or ends.
    Instances,
    /// A gate shares out among instances, or the flows of one turn must go instance by instance.
    Spread,
    /// The game is told of a fault, of a false assertion, or that a watched node has acted.
    Event,
    /// An `end` comes true.
    End,
    /// A `user` or `start` node has been asked.
    Request,
    /// A rule of a persona applies or a milestone is reached, or that may be so.
    Lookout,
    /// Too many instances or batches depend on one another, or the memory budget is nearly used up.
    Size,
    /// The steps are too few to pay for a look.
    Brief,
}

/// A hindrance, and where it is written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Cause {
    /// What it is.
    pub hindrance: Hindrance,
    /// Its place in the model, if it has one.
    pub span: Option<Span>,
}

impl Hindrance {
    #[inline(always)]
    pub(super) fn at(self, span: Span) -> Cause {
        Cause { hindrance: self, span: Some(span) }
    }

    pub(super) fn anywhere(self) -> Cause {
        Cause { hindrance: self, span: None }
    }
}

/// The causes that have cost the most steps. A rare one makes way for the next.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Tally([(Cause, u64); 8]);

impl Tally {
    pub fn add(&mut self, cause: Cause, steps: u64) {
        let place = self.0.iter().position(|it| it.0 == cause).unwrap_or_else(|| {
            let rarest = (0..self.0.len()).min_by_key(|&place| self.0[place].1).unwrap_or_default();
            self.0[rarest] = (cause, 0);
            rarest
        });
        self.0[place].1 = self.0[place].1.saturating_add(steps);
    }

    pub fn entries(&self) -> impl Iterator<Item = (Cause, u64)> {
        self.0.iter().copied().filter(|it| it.1 > 0)
    }
}
