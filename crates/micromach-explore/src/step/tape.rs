//! Every way through a step, one run at a time: the choices of a run are counted up like an odometer.

use micromach::tooling::reference::{Chooser, Draws, Site};

#[derive(Clone, Copy, Debug)]
struct Choice {
    taken: u64,
    last: u64,
}

/// The choices of one run. Those of the run before are repeated, up to the one that changed.
#[derive(Debug, Default)]
pub(super) struct Tape {
    choices: Vec<Choice>,
    position: usize,
    /// The position when [`Self::has_new_choice`] was last asked.
    asked_at: usize,
    /// What actions have drawn in this run, if that is wanted.
    pub(super) log: Option<Vec<(Site, Draw)>>,
}

/// What was asked of a die, and the choice that answered it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Draw {
    die: Die,
    choice: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Die {
    UpTo(u64),
    /// The bits of the probability.
    Chance(u64),
    Roll(u32, u64),
    Successes(u64, u64),
}

impl Tape {
    pub(super) fn clear(&mut self) {
        self.choices.clear();
        (self.position, self.asked_at) = (0, 0);
    }

    /// A number from 0 to `last`.
    #[inline]
    pub(super) fn choose(&mut self, last: u64) -> u64 {
        if last == 0 {
            return 0;
        }
        if self.position == self.choices.len() {
            self.choices.push(Choice { taken: 0, last });
        }
        self.position += 1;
        self.choices[self.position - 1].taken
    }

    /// Whether no run has come this way before, and a choice was made since this was last asked.
    #[inline]
    pub(super) fn has_new_choice(&mut self) -> bool {
        std::mem::replace(&mut self.asked_at, self.position) < self.position && self.is_past_the_repeat()
    }

    #[inline]
    pub(super) fn is_past_the_repeat(&self) -> bool {
        self.position == self.choices.len()
    }

    /// How many choices the run has made.
    #[inline]
    pub(super) fn position(&self) -> usize {
        self.position
    }

    /// Has no later run make the choices since a position in another way.
    pub(super) fn seal_since(&mut self, position: usize) {
        self.choices[position..self.position].iter_mut().for_each(|choice| choice.last = choice.taken);
    }

    /// Prepares the next run, if there is one.
    #[inline]
    pub(super) fn advance(&mut self) -> bool {
        (self.position, self.asked_at) = (0, 0);
        while let Some(Choice { taken, last }) = self.choices.pop() {
            if taken < last {
                self.choices.push(Choice { taken: taken + 1, last });
                return true;
            }
        }
        false
    }
}

impl Chooser for Tape {
    /// Orders are chosen among those that compete, and not by lot.
    #[inline]
    fn lot(&mut self, _: Site) -> u32 {
        0
    }

    #[inline]
    fn draws(&mut self, _: Site) -> impl Draws {
        Dice { tape: self, action: None }
    }

    fn action_draws(&mut self, site: Site) -> impl Draws {
        Dice { tape: self, action: Some(site) }
    }
}

struct Dice<'a> {
    tape: &'a mut Tape,
    /// The site of the draw, if an action makes it.
    action: Option<Site>,
}

impl Dice<'_> {
    fn throw(&mut self, die: Die, last: u64) -> u64 {
        let choice = self.tape.choose(last);
        if let Some((log, site)) = self.tape.log.as_mut().zip(self.action) {
            log.push((site, Draw { die, choice }));
        }
        choice
    }
}

impl Draws for Dice<'_> {
    fn up_to(&mut self, greatest: u64) -> u64 {
        self.throw(Die::UpTo(greatest), greatest)
    }

    fn chance(&mut self, probability: f64) -> bool {
        self.throw(Die::Chance(probability.to_bits()), 1) == 1
    }

    fn roll(&mut self, dice: u32, sides: u64) -> i128 {
        i128::from(dice)
            + i128::from(self.throw(Die::Roll(dice, sides), (sides - 1).saturating_mul(dice.into())))
    }

    fn successes(&mut self, trials: u64, probability: f64) -> u64 {
        self.throw(Die::Successes(trials, probability.to_bits()), trials)
    }
}
