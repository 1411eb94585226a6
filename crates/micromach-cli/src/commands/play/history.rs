//! Every moment of a play. Only some keep their state; the rest are reached by doing their deeds again.

use std::collections::{HashMap, VecDeque};
use std::ops::RangeInclusive;
use std::sync::Arc;

use anyhow::{Context, Result};
use micromach::{Options, World};
use micromach_balance::Reading;

use super::activity::{Activity, Deed};
use super::edition::Edition;
use super::reload::NewStarts;
use super::story::Story;

/// No jump repeats more deeds than this.
const SAVE_EVERY: usize = 16;

/// The oldest moments are forgotten beyond this.
pub const MOST_BYTES: usize = 256 << 20;

#[derive(Clone)]
pub struct Moment {
    /// The newest edition with the rules under which it came about.
    pub edition: Arc<Edition>,
    pub deed: Deed,
    /// `None` until the moment is shown, if doing its deed again can tell.
    activity: Option<Activity>,
    pub step: u64,
    /// Of the edition's quantities, for the chart.
    pub values: Arc<[f64]>,
    /// Whether it followed the moment before by itself, as an edit or the opponent's answer does. Back and Step pass both.
    pub is_sequel: bool,
    save: Option<Arc<[u8]>>,
}

impl Moment {
    /// The moment at which `world` stands, which repeating `deed` gives again.
    pub fn new(edition: &Arc<Edition>, deed: Deed, activity: Option<Activity>, world: &World) -> Self {
        let values = edition.readings(world).into_iter().map(Reading::as_real).collect();
        let (step, is_sequel) = (world.step_number(), matches!(deed, Deed::Edit));
        Self { edition: edition.clone(), deed, activity, step, values, is_sequel, save: None }
    }

    /// The same, for a moment that its deed alone would not give again.
    pub fn saved(self, world: &World) -> Result<Self> {
        Ok(Self { save: Some(world.save()?.into()), ..self })
    }

    fn size(&self) -> usize {
        let save = self.save.as_ref().map_or(0, |save| save.len());
        let activity = self.activity.as_ref().map_or(0, Activity::size);
        size_of::<Self>() + size_of_val(&*self.values) + activity + save
    }
}

/// Moments are numbered from the start of play, and keep their numbers when older ones are forgotten.
#[derive(Clone)]
pub struct History {
    /// Never empty, and the first has a save.
    moments: VecDeque<Moment>,
    forgotten: usize,
    bytes: usize,
    most_bytes: usize,
    /// Whether it is only a trace, which can be played again.
    pub is_trace: bool,
    pub began_as_trace: bool,
    /// That of the trace, for as long as the history has all of it.
    pub story: Option<Arc<Story>>,
    pub new_starts: NewStarts,
}

impl History {
    pub fn new(edition: &Arc<Edition>, world: &World) -> Result<Self> {
        let start = Moment::new(edition, Deed::Start, Some(Activity::default()), world).saved(world)?;
        Ok(Self {
            bytes: start.size(),
            moments: [start].into(),
            forgotten: 0,
            most_bytes: MOST_BYTES,
            is_trace: false,
            began_as_trace: false,
            story: None,
            new_starts: NewStarts::default(),
        })
    }

    pub fn numbers(&self) -> RangeInclusive<usize> {
        self.forgotten..=self.forgotten + self.moments.len() - 1
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// Whether nothing has been played.
    pub fn is_blank(&self) -> bool {
        self.forgotten == 0 && !self.has_moves_after(0)
    }

    pub fn has_moves_after(&self, number: usize) -> bool {
        (number + 1..).map_while(|number| self.get(number)).any(|it| !matches!(it.deed, Deed::Edit))
    }

    /// Lets an edition stand in for all that play like it, so that their moments count as its own, and they are freed.
    pub fn hand_over_to(&mut self, edition: &Arc<Edition>) {
        let mut is_alike = HashMap::new();
        for moment in &mut self.moments {
            let own = &moment.edition;
            if *is_alike.entry(own.number).or_insert_with(|| own.rules.play_like(&edition.rules)) {
                moment.edition = edition.clone();
                if let (Deed::Turn(turn), Some(player)) = (&mut moment.deed, &edition.player) {
                    turn.player = player.clone();
                }
            }
        }
    }

    /// Marks the last moment as one that followed by itself.
    pub fn end_in_sequel(&mut self) {
        self.moments.back_mut().into_iter().for_each(|moment| moment.is_sequel = true);
    }

    /// Drops the moments after this one.
    pub fn end_at(&mut self, number: usize) {
        self.bytes -= self.moments.drain(number + 1 - self.forgotten..).map(|it| it.size()).sum::<usize>();
        self.story.take_if(|story| story.length > number);
    }

    pub fn get(&self, number: usize) -> Option<&Moment> {
        self.moments.get(number.checked_sub(self.forgotten)?)
    }

    pub fn moments(&self) -> impl Iterator<Item = (usize, &Moment)> {
        (self.forgotten..).zip(&self.moments)
    }

    /// Whether a deed that is done under `edition` after this moment can be done again from the history alone.
    pub fn can_repeat_after(&self, number: usize, edition: &Edition) -> bool {
        self.get(number).is_some_and(|it| it.edition.number == edition.number)
    }

    /// What led to a moment. The first call works it out, so that steps which nobody sees cost nothing more.
    /// It is unknown if the moment before has been forgotten by then.
    pub fn activity(&mut self, number: usize) -> Result<Option<&Activity>> {
        let Some(moment) = self.get(number) else { return Ok(None) };
        if moment.activity.is_none() && number > self.forgotten {
            let activity = Activity::of(&moment.deed, self.world_at(number - 1)?)?;
            self.bytes += activity.size();
            self.moments[number - self.forgotten].activity = Some(activity);
        }
        Ok(self.moments[number - self.forgotten].activity.as_ref())
    }

    /// Makes `moment`, at which `world` stands, the one after `previous`. Any later ones are dropped.
    pub fn continue_from(&mut self, previous: usize, mut moment: Moment, world: &World) -> Result<usize> {
        let number = previous + 1;
        let is_repeatable = self.can_repeat_after(previous, &moment.edition);
        if moment.save.is_none() && (number.is_multiple_of(SAVE_EVERY) || !is_repeatable) {
            moment = moment.saved(world)?;
        }
        self.end_at(previous);
        self.bytes += moment.size();
        self.is_trace &= matches!(moment.deed, Deed::Edit);
        self.moments.push_back(moment);
        self.forget_oldest();
        Ok(number)
    }

    fn forget_oldest(&mut self) {
        while self.bytes > self.most_bytes
            && let Some(others) = self.moments.iter().skip(1).position(|it| it.save.is_some())
        {
            self.bytes -= self.moments.drain(..=others).map(|it| it.size()).sum::<usize>();
            self.forgotten += others + 1;
        }
    }

    /// Brings a world to a moment from the one before.
    pub fn arrive(&self, number: usize, world: &mut World) -> Result<()> {
        match self.get(number).filter(|moment| moment.save.is_none()) {
            Some(moment) => moment.deed.perform(world),
            None => self.world_at(number).map(|there| *world = there),
        }
    }

    /// The world at a moment, under that moment's own edition.
    pub fn world_at(&self, number: usize) -> Result<World> {
        let saved = |number| self.get(number).and_then(|it| Some((number, it, it.save.as_ref()?)));
        let (first, moment, save) =
            (self.forgotten..=number).rev().find_map(saved).context("that moment has been forgotten")?;
        let (mut world, _) =
            World::from_save(&moment.edition.program, save, Options::default().event_capacity)?;
        for moment in (first + 1..=number).filter_map(|number| self.get(number)) {
            moment.deed.perform(&mut world)?;
        }
        Ok(world)
    }
}

#[cfg(test)]
mod tests {
    use super::super::files::Files;
    use super::*;

    #[test]
    fn a_full_history_forgets_the_oldest_and_still_reaches_the_rest() -> Result<()> {
        let model = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/tower_defence.mm");
        let edition = Arc::new(Edition::new(&mut Files::read(&[model.into()], None)?, &Default::default())?);
        let mut world = World::new(&edition.program, Options::default())?;
        let mut history = History { most_bytes: 40_000, ..History::new(&edition, &world)? };
        let mut saves = vec![world.save()?];
        for previous in 0..200 {
            let deed = if previous == 150 { Deed::Fire("buyTower".into()) } else { Deed::Step(Vec::new()) };
            deed.perform(&mut world)?;
            history.continue_from(previous, Moment::new(&edition, deed, None, &world), &world)?;
            saves.push(world.save()?);
        }
        assert!(history.bytes <= 40_000 && (1..150).contains(history.numbers().start()));
        assert!(history.world_at(0).is_err());
        for number in history.numbers() {
            assert_eq!(history.world_at(number)?.save()?, saves[number], "moment {number}");
        }
        Ok(())
    }

    #[test]
    fn only_a_moment_that_is_shown_is_observed() -> Result<()> {
        let model = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/tower_defence.mm");
        let edition = Edition::new(&mut Files::read(&[model.into()], None)?, &Default::default())?;
        let mut session = super::super::session::Session::new(edition, Options::default())?;
        (0..40).try_for_each(|_| session.forward(1))?;
        assert!(!session.history.activity(33)?.unwrap().active.is_empty());
        let observed = session.history.moments().filter(|(_, it)| it.activity.is_some());
        assert_eq!(observed.map(|(number, _)| number).collect::<Vec<_>>(), [0, 33]);
        Ok(())
    }
}
