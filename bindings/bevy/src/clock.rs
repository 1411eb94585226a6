//! When an economy steps.

use std::time::Duration;

use bevy_ecs::prelude::*;
use bevy_time::{Fixed, Real, Time, Virtual};
use micromach::Error;

use crate::news::Note;
use crate::{EconomyError, Running, WorldMut};

/// When an economy steps. By default that is once in each `FixedUpdate`.
#[derive(Component, Clone, Debug)]
pub struct EconomyClock {
    /// While this is set, time does not count and the plugin takes no step. You may still step the world yourself.
    pub paused: bool,
    /// Time that has passed and has yet to be played. Add to it the time for which the game was closed.
    pub behind: Duration,
    /// The most work of catching up in one `FixedUpdate`, as `World::advance` counts it. The default is 2,000.
    pub work_budget: u64,
    /// Whether to let go the time that `Time<Virtual>` leaves out of a long frame. By default it goes to `behind`.
    pub drop_missed_time: bool,
    period: Option<Duration>,
    overstep: Duration,
}

impl Default for EconomyClock {
    fn default() -> Self {
        let (behind, overstep) = (Duration::ZERO, Duration::ZERO);
        Self { paused: false, behind, work_budget: 2_000, drop_missed_time: false, period: None, overstep }
    }
}

impl EconomyClock {
    /// A step in each `period`, whatever Bevy's timestep is.
    ///
    /// # Panics
    /// If the period is zero.
    pub fn every(period: Duration) -> Self {
        let mut clock = Self::default();
        clock.set_period(period);
        clock
    }

    /// A clock that is paused, for a game that takes the steps itself.
    pub fn manual() -> Self {
        Self { paused: true, ..Self::default() }
    }

    /// Changes the time between steps.
    ///
    /// # Panics
    /// If the period is zero.
    pub fn set_period(&mut self, period: Duration) {
        assert!(!period.is_zero(), "an economy's period must be more than zero");
        self.overstep = self.overstep.min(period);
        self.period = Some(period);
    }

    /// The time between steps, unless that is Bevy's timestep.
    pub fn period(&self) -> Option<Duration> {
        self.period
    }

    /// How much of the period has passed since the last step.
    pub fn overstep(&self) -> Duration {
        self.overstep
    }

    fn tick(&mut self, timestep: Duration, world: &mut WorldMut) -> Result<(), Error> {
        let period = self.period.unwrap_or(timestep);
        self.catch_up(period, world)?;
        self.overstep = self.overstep.saturating_add(timestep);
        while let Some(rest) = self.overstep.checked_sub(period) {
            self.overstep = rest;
            world.step()?;
            world.collect();
        }
        Ok(())
    }

    fn catch_up(&mut self, period: Duration, world: &mut WorldMut) -> Result<(), Error> {
        if self.behind.is_zero() {
            return Ok(());
        }
        let steps = u64::try_from(self.behind.as_nanos() / period.as_nanos()).unwrap_or(u64::MAX);
        let first = world.step_number();
        let result = world.advance(steps, self.work_budget);
        let taken = world.step_number().wrapping_sub(first);
        self.behind -= Duration::from_nanos_u128(period.as_nanos() * u128::from(taken));
        if world.ended().is_some() {
            self.behind = Duration::ZERO;
        }
        world.collect();
        if self.behind < period {
            self.overstep = self.overstep.saturating_add(std::mem::take(&mut self.behind));
            world.note(Note::CaughtUp);
        }
        result.map(drop)
    }
}

/// What Bevy's virtual clock has left out since the last `FixedUpdate`.
#[derive(Resource, Default)]
pub(crate) struct MissedTime(Duration);

pub(crate) fn note_missed_time(
    real: Res<Time<Real>>,
    game: Res<Time<Virtual>>,
    mut missed: ResMut<MissedTime>,
) {
    if game.delta() == game.max_delta() {
        let whole = real.delta().mul_f64(game.relative_speed_f64());
        missed.0 = missed.0.saturating_add(whole.saturating_sub(game.delta()));
    }
}

/// This is apart from [`step`], so that time does not pile up while a run condition holds that back.
pub(crate) fn forget_missed_time(mut missed: ResMut<MissedTime>) {
    missed.0 = Duration::ZERO;
}

pub(crate) fn step(
    mut economies: Query<(&mut EconomyClock, &mut Running)>,
    time: Res<Time<Fixed>>,
    missed: Res<MissedTime>,
) {
    for (mut clock, mut running) in economies.iter_mut().filter(|(clock, _)| !clock.paused) {
        // What was missed before an economy's first tick is from before it started.
        if !clock.drop_missed_time && !running.is_added() {
            clock.behind = clock.behind.saturating_add(missed.0);
        }
        let mut world = running.world_mut();
        if let Err(cause) = clock.tick(time.timestep(), &mut world) {
            let error = EconomyError::refused("step", world.program(), cause);
            world.note(Note::Failed(error));
        }
    }
}
