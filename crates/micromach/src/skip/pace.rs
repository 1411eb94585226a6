//! When to look for steps to skip, and how much a look may cost.
//!
//! Costs are rough counts of nanoseconds. Those of a look are on the high side, and that of a step on the low.

use super::cause::{Cause, Hindrance, Tally};

pub(super) const SLOT: u64 = 8;
pub(super) const TASK: u64 = 32;
pub(super) const LAP: u64 = 128;
pub(super) const FORMULA: u64 = 256;
pub(super) const ACTION: u64 = 256;

/// A world may spend so much on looks before it has earned anything.
const FIRST_CREDIT: i64 = 1 << 18;
/// Each step that a call asks for lends so small a share of its cost to looks, and each that is taken earns as much.
const SHARE: u64 = 128;
/// A look needs credit for so many steps' cost.
const LEAST_STAKE: u64 = 256;
/// In a call that can be stopped, it stakes no more than this, or than a few least stakes.
const STOPPABLE_STAKE: u64 = 1 << 25;
const SHORTEST_WINDOW: u64 = 256;
/// So many draws cost as much `work` as a step.
const DRAWS_PER_STEP: u64 = 64;

/// What a world has learned of its looks. It is no part of the state, and changes no result.
#[derive(Clone, Debug)]
pub(crate) struct Pace {
    credit: i64,
    /// The cost of a step, the steps to take before the next look, and the most that that is to cover.
    step_cost: u64,
    wait: u64,
    window: u64,
    /// What stopped the last look.
    cause: Option<Cause>,
    /// Whether it looks after every step, whatever that costs. Tests use this.
    pub insists: bool,
    /// Whether the call can be stopped. A look cannot, so it is then kept short.
    pub is_stoppable: bool,
    /// How many steps each cause has had taken one by one, by the world or by a part of it.
    pub tally: Tally,
}

impl Default for Pace {
    fn default() -> Self {
        Self {
            credit: FIRST_CREDIT,
            step_cost: 1,
            wait: 0,
            window: 0,
            cause: None,
            insists: false,
            is_stoppable: false,
            tally: Tally::default(),
        }
    }
}

/// What a unit may spend.
pub(super) struct Allowance {
    pub work: u64,
    /// The cost that the look may reach, and what each step that the unit gains adds to that.
    pub stake: u64,
    pub per_step: u64,
}

impl Allowance {
    pub const ANY: Self = Self { work: u64::MAX, stake: u64::MAX, per_step: 0 };

    #[inline(always)]
    pub fn take_step(&mut self, weight: u64, cost: u64, gained: u64) -> bool {
        let is_affordable =
            self.work >= weight && cost <= self.stake.saturating_add(gained.saturating_mul(self.per_step));
        self.work -= if is_affordable { weight } else { 0 };
        is_affordable
    }

    pub fn draws(&self) -> u64 {
        self.work.saturating_mul(DRAWS_PER_STEP)
    }

    pub fn take_draws(&mut self, draws: u64) {
        self.work = self.work.saturating_sub(draws / DRAWS_PER_STEP);
    }
}

impl Pace {
    /// The cost of so many steps, divided by a share. It is held to where sums of a few cannot overflow.
    fn worth(&self, steps: u64, share: u64) -> i64 {
        (steps.saturating_mul(self.step_cost) / share).min(1 << 56) as i64
    }

    fn earn(&mut self, amount: i64) {
        self.credit = self.credit.saturating_add(amount);
    }

    /// Drops all that it has learned.
    pub(super) fn forget(&mut self) {
        *self = Self { insists: self.insists, ..Self::default() };
    }

    /// Starts a call for so many steps.
    pub fn start(&mut self, steps: u64, step_cost: u64) {
        (self.step_cost, self.wait) = (step_cost, 0);
        self.earn(self.worth(steps, SHARE));
        self.window = SHORTEST_WINDOW.max(self.stake() / step_cost);
    }

    /// Has a step cost so much from now on in this call.
    pub fn set_step_cost(&mut self, step_cost: u64) {
        self.step_cost = step_cost;
    }

    /// Ends a call that has left so many steps.
    pub fn finish(&mut self, left: u64) {
        self.earn(-self.worth(left, SHARE));
        self.credit = self.credit.min(FIRST_CREDIT);
    }

    pub(super) fn stake(&self) -> u64 {
        let stake = if self.insists { u64::MAX } else { self.credit.max(0) as u64 / 2 };
        if self.is_stoppable {
            stake.min(STOPPABLE_STAKE.max(self.worth(4 * LEAST_STAKE, 1) as u64))
        } else {
            stake
        }
    }

    pub(super) fn allowance(&self, work: u64) -> Allowance {
        Allowance { work, stake: self.stake(), per_step: self.step_cost / 4 }
    }

    pub(super) fn window(&self) -> u64 {
        self.window
    }

    /// How many steps to take before the next look.
    pub fn wait(&self) -> u64 {
        let lacking = self.worth(LEAST_STAKE, 1).saturating_sub(self.credit).max(0) as u64;
        if self.insists {
            self.wait.min(1)
        } else {
            self.wait.max(lacking.saturating_mul(SHARE).div_ceil(self.step_cost))
        }
    }

    /// Notes steps that the world has taken.
    pub fn note_steps(&mut self, steps: u64) {
        self.earn(self.worth(steps, SHARE));
        self.tally.add(self.cause.unwrap_or(Hindrance::Brief.anywhere()), steps);
    }

    /// Notes a look that has gained so many steps, and what stopped it if something did.
    pub(super) fn note_look(&mut self, gained: u64, cost: u64, stop: Option<Option<Cause>>) {
        let cost = cost.min(1 << 56) as i64;
        self.earn(self.worth(gained, 2) - cost);
        // Looks that do not pay come ever more seldom.
        let has_paid = self.worth(gained, 1) >= cost;
        self.wait = if has_paid {
            stop.is_some().into()
        } else {
            self.wait.saturating_mul(2).max(1 + cost as u64 / self.step_cost / 2)
        };
        self.window = SHORTEST_WINDOW.max(gained.saturating_mul(8));
        if stop.is_none() && gained > 0 {
            self.wait = 0;
        }
        self.cause = stop.flatten().or(self.cause);
    }
}
