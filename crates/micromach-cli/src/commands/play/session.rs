//! One designer's play: the world, its history, and what the last save of the files did.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use micromach::{Options, World};
use micromach_balance::violations;
use micromach_explore::Transition;

use super::activity::{self, Activity, Deed};
use super::edition::Edition;
use super::history::{History, Moment};
use super::turn::Turn;
use super::verification::Verification;

/// A request for many steps takes fewer if they last longer than this, so that the page keeps answering.
const MOST_TIME: Duration = Duration::from_millis(30);

pub struct Session {
    /// The newest edition that compiled. Every moment is shown, and goes on, under this one.
    pub edition: Arc<Edition>,
    pub world: World,
    pub history: History,
    /// The moment that is shown.
    pub cursor: usize,
    /// The `user` nodes that are activated for the next step.
    pub activated: Vec<String>,
    /// What the last reload changed.
    pub report: Option<Vec<String>>,
    /// Why the files, as they are now, could not be loaded.
    pub failure: Option<anyhow::Error>,
    pub verification: Verification,
    /// The play that a restart or a trace has replaced, and its cursor.
    pub shelved: Option<(History, usize)>,
    /// Grows with every change, so that a page can tell when to look again.
    pub revision: u64,
}

impl Session {
    pub fn new(edition: Edition, options: Options) -> Result<Self> {
        let (world, edition) = (World::new(&edition.program, options)?, Arc::new(edition));
        Ok(Self {
            history: History::new(&edition, &world)?,
            edition,
            world,
            cursor: 0,
            activated: Vec::new(),
            report: None,
            failure: None,
            verification: Verification::NotAsked,
            shelved: None,
            revision: 0,
        })
    }

    /// Begins again from the model's first state. The play so far is shelved.
    pub fn restart(&mut self, seed: u64) -> Result<()> {
        let world = World::new(&self.edition.program, self.world.options().seed(seed))?;
        let before = std::mem::replace(&mut self.history, History::new(&self.edition, &world)?);
        if before.has_own_moves() {
            self.shelved = Some((before, self.cursor));
        }
        (self.world, self.cursor, self.activated, self.report) = (world, 0, Vec::new(), None);
        Ok(())
    }

    /// Goes back to the play that was shelved, and shelves this one.
    pub fn resume(&mut self) -> Result<()> {
        let (history, cursor) = self.shelved.take().context("there is no earlier play")?;
        let before = std::mem::replace(&mut self.history, history);
        self.shelved = before.has_own_moves().then_some((before, self.cursor));
        self.cursor = cursor;
        self.go_to(cursor)
    }

    /// Goes forward up to `count` times. Gives whether it met an `end` or a newly false assertion.
    pub fn forward(&mut self, count: u32) -> Result<bool> {
        let (start, mut violated) = (Instant::now(), self.violated());
        for _ in 0..count {
            self.forward_once()?;
            let before = std::mem::replace(&mut violated, self.violated());
            if self.world.ended().is_some() || violated.iter().any(|it| before.binary_search(it).is_err()) {
                return Ok(true);
            }
            if start.elapsed() > MOST_TIME {
                break;
            }
        }
        Ok(false)
    }

    /// Follows the history where it goes on under the present rules, and else takes a new step.
    fn forward_once(&mut self) -> Result<()> {
        let next = self.history.get(self.cursor + 1);
        if self.activated.is_empty() && next.is_some_and(|next| next.edition.number == self.edition.number) {
            self.history.arrive(self.cursor + 1, &mut self.world)?;
            self.cursor += 1;
            return Ok(());
        }
        if let Some(end) = self.world.ended() {
            bail!("the game has ended at `{}`: go back, or restart", end.path());
        }
        match &self.edition.opponent {
            Some(opponent) if self.activated.is_empty() => {
                let answer = opponent.choose(&mut self.world)?;
                self.perform(answer.deed)
            }
            _ => self.make_move(match &self.edition.player {
                Some(player) => Deed::Turn(Box::new(Turn::new(player, self.activated.clone()))),
                None => Deed::Step(self.activated.clone()),
            }),
        }
    }

    /// Does the user's deed. The opponent answers at once if that leaves the user no move.
    pub fn make_move(&mut self, deed: Deed) -> Result<()> {
        self.perform(deed)?;
        self.let_opponent_answer()
    }

    pub fn let_opponent_answer(&mut self) -> Result<()> {
        let answer =
            self.edition.opponent.as_ref().map(|opponent| opponent.choose(&mut self.world)).transpose()?;
        match answer {
            Some(answer) if answer.is_its_turn && self.activated.is_empty() => self.perform(answer.deed),
            _ => Ok(()),
        }
    }

    fn violated(&self) -> Vec<usize> {
        let mut indices = Vec::new();
        violations(&self.world, |violation| indices.push(violation.index));
        indices
    }

    /// Shows another moment, or the nearest that there is.
    pub fn go_to(&mut self, number: usize) -> Result<()> {
        let (first, last) = self.history.numbers().into_inner();
        let number = number.clamp(first, last);
        let mut world = self.history.world_at(number)?;
        if self.history.get(number).is_some_and(|it| it.edition.number != self.edition.number) {
            world.reload(&self.edition.program)?;
        }
        (self.world, self.cursor, self.activated) = (world, number, Vec::new());
        Ok(())
    }

    /// Does something new, which replaces whatever followed in the history.
    pub fn perform(&mut self, deed: Deed) -> Result<()> {
        // After an edit in the midst of the history, only the present world can tell what the deed stirs.
        let is_repeatable = self.history.can_repeat_after(self.cursor, &self.edition);
        let before = (!is_repeatable).then(|| self.world.try_clone()).transpose()?;
        if let Err(error) = deed.perform(&mut self.world) {
            // What a player has pressed before it had to give up is in no moment of the history.
            if matches!(deed, Deed::Turn(_)) {
                self.go_to(self.cursor)?;
            }
            return Err(error);
        }
        let activity = before.map(|before| Activity::of(&deed, before)).transpose()?;
        self.record(Moment::new(&self.edition, deed, activity, &self.world))
    }

    /// As [`Self::perform`], but with an outcome that an analysis has chosen in place of the seed.
    pub fn impose(&mut self, deed: Deed, transition: &Transition, outcome: &World) -> Result<()> {
        let activity = Activity::told_by(&deed, transition, &self.world)?;
        self.world.load(&outcome.save()?)?;
        self.record(Moment::new(&self.edition, deed, Some(activity), &self.world).saved(&self.world)?)
    }

    /// Adds the moment at which the world now stands.
    fn record(&mut self, moment: Moment) -> Result<()> {
        if matches!(moment.deed, Deed::Step(_) | Deed::Turn(_)) {
            self.activated.clear();
        }
        self.cursor = self.history.continue_from(self.cursor, moment, &self.world)?;
        // A firing or a reload may have taken away what was activated.
        let world = &mut self.world;
        self.activated.retain(|path| world.locate(path).and_then(|node| world.can_fire(node)).is_ok());
        Ok(())
    }

    /// Activates a `user` node for the next step, or takes that back.
    pub fn toggle(&mut self, path: &str) -> Result<()> {
        if let Some(index) = self.activated.iter().position(|it| it == path) {
            self.activated.remove(index);
            return Ok(());
        }
        let activated = activity::activate(&mut self.world.try_clone()?, &[path.to_owned()]);
        if let Err(error) = activated {
            bail!("{}", self.edition.program.explain(error));
        }
        ensure!(self.world.ended().is_none(), "the game has ended: go back, or restart");
        self.activated.push(path.to_owned());
        Ok(())
    }

    /// Carries the state into a new edition. If that fails, play goes on under the old one.
    pub fn reload(&mut self, edition: Result<Edition>) {
        self.report = None;
        self.failure = edition.and_then(|edition| self.adopt(edition)).err();
        self.revision += 1;
    }

    fn adopt(&mut self, edition: Edition) -> Result<()> {
        let report = self.world.reload(&edition.program).context("the state cannot be carried over")?;
        self.report = Some(report.changes().iter().map(ToString::to_string).collect());
        (self.edition, self.verification) = (Arc::new(edition), Verification::NotAsked);
        // In the midst of the history it leaves no moment of its own, which would replace the later ones.
        if self.cursor == *self.history.numbers().end() {
            self.record(Moment::new(&self.edition, Deed::Edit, Some(Activity::default()), &self.world))
        } else {
            self.activated.clear();
            Ok(())
        }
    }
}
