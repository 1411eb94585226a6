//! One designer's play: the world, its history, and the plays that it has replaced.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use micromach::{Options, World};
use micromach_balance::violations;
use micromach_explore::Transition;

use super::activity::{self, Activity, Deed};
use super::edition::Edition;
use super::history::{History, Moment};
use super::pace::Pace;
use super::reload::Report;
use super::shelf::{Play, Shelf};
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
    pub report: Option<Report>,
    /// Why the files, as they are now, could not be loaded.
    pub failure: Option<anyhow::Error>,
    /// Names the files as they are now, for the page's edits.
    pub version: String,
    pub verification: Verification,
    pub shelf: Shelf,
    pub pace: Pace,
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
            version: String::new(),
            verification: Verification::NotAsked,
            shelf: Shelf::default(),
            pace: Pace::default(),
            revision: 0,
        })
    }

    /// Begins again from the model's first state. The play so far is shelved, as replaced by `successor`.
    pub fn restart(&mut self, seed: u64, successor: &'static str) -> Result<()> {
        let world = World::new(&self.edition.program, self.world.options().seed(seed))?;
        let history = std::mem::replace(&mut self.history, History::new(&self.edition, &world)?);
        self.shelf.put(Play { history, cursor: self.cursor, successor });
        (self.world, self.cursor, self.activated, self.report) = (world, 0, Vec::new(), None);
        Ok(())
    }

    /// Goes back to a play that was shelved, and shelves this one.
    pub fn resume(&mut self, index: Option<usize>) -> Result<()> {
        let Play { history, cursor, .. } = self.shelf.take(index).context("there is no earlier play")?;
        let history = std::mem::replace(&mut self.history, history);
        self.shelf.put(Play { history, cursor: self.cursor, successor: "an earlier play" });
        self.cursor = cursor;
        self.go_to(cursor)
    }

    /// Makes this moment the last. The play that had later ones is shelved.
    pub fn branch(&mut self) {
        if self.history.has_moves_after(self.cursor) {
            let (history, cursor) = (self.history.clone(), *self.history.numbers().end());
            self.shelf.put(Play { history, cursor, successor: "a branch" });
        }
        self.history.end_at(self.cursor);
    }

    /// Takes the steps that a running game is due.
    pub fn tick(&mut self) -> Result<()> {
        let (due, before) = (self.pace.due(Instant::now()), self.cursor);
        let went = self.forward(due);
        let taken = u32::try_from(self.cursor.saturating_sub(before)).map_or(due, |taken| taken.min(due));
        self.pace.took(taken);
        self.revision += u64::from(due > 0);
        went.inspect_err(|_| self.pace.pause())
    }

    /// Goes forward up to `count` times. It pauses at an `end`, a newly false assertion and the end of a trace.
    pub fn forward(&mut self, count: u32) -> Result<()> {
        let (start, mut violated) = (Instant::now(), self.violated());
        for _ in 0..count {
            self.forward_once()?;
            let before = std::mem::replace(&mut violated, self.violated());
            if self.world.ended().is_some()
                || violated.iter().any(|it| before.binary_search(it).is_err())
                || self.history.is_trace && !self.history.has_moves_after(self.cursor)
            {
                self.pace.pause();
                break;
            }
            if start.elapsed() > MOST_TIME {
                break;
            }
        }
        Ok(())
    }

    /// The moment that Step would go to, if the history has one under the present rules.
    pub fn next_moment(&self) -> Option<&Moment> {
        let next = self.history.get(self.cursor + 1);
        next.filter(|next| self.activated.is_empty() && next.edition.number == self.edition.number)
    }

    /// Follows the history where it goes on, and else takes a new step.
    fn forward_once(&mut self) -> Result<()> {
        let start = self.cursor;
        while self.next_moment().is_some_and(|next| self.cursor == start || next.is_sequel) {
            self.history.arrive(self.cursor + 1, &mut self.world)?;
            self.cursor += 1;
        }
        if self.cursor > start {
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
            Some(answer) if answer.is_its_turn && self.activated.is_empty() => {
                self.perform(answer.deed).map(|()| self.history.end_in_sequel())
            }
            _ => Ok(()),
        }
    }

    fn violated(&self) -> Vec<usize> {
        let mut indices = Vec::new();
        violations(&self.world, |violation| indices.push(violation.index));
        indices
    }

    /// Goes to before the last move, with all that followed from it.
    pub fn back(&mut self) -> Result<()> {
        let is_move = |&number: &usize| self.history.get(number).is_none_or(|it| !it.is_sequel);
        self.go_to((1..=self.cursor).rfind(is_move).map_or(0, |number| number - 1))
    }

    /// Shows another moment, or the nearest that there is.
    pub fn go_to(&mut self, number: usize) -> Result<()> {
        let (first, last) = self.history.numbers().into_inner();
        let number = number.clamp(first, last);
        let mut world = self.history.world_at(number)?;
        if let Some(earlier) = self.history.get(number).filter(|it| it.edition.number != self.edition.number)
        {
            self.edition.carry(&mut world, &earlier.edition)?;
        }
        (self.world, self.cursor, self.activated) = (world, number, Vec::new());
        Ok(())
    }

    /// Does something new, from which the play branches off if it had gone further.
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
        self.branch();
        self.cursor = self.history.continue_from(self.cursor, moment, &self.world)?;
        self.drop_stale_activations();
        Ok(())
    }

    /// A firing or a reload may have taken away what was activated.
    pub fn drop_stale_activations(&mut self) {
        let world = &mut self.world;
        self.activated.retain(|path| world.locate(path).and_then(|node| world.can_fire(node)).is_ok());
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
}
