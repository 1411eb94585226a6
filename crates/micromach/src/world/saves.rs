//! Saving, loading and reloading. The old world gives way only once the new one is whole.

use super::World;
use crate::error::Error;
use crate::eval::Asking;
use crate::graph::NodeId;
use crate::number::Faults;
use crate::options::Options;
use crate::program::Program;
use crate::save::{self, Migration, Parked, Report};
use crate::state::State;
use crate::turnover::FirstAmounts;

impl World {
    /// The state as portable bytes, which any later version of the model or the library can load.
    ///
    /// # Errors
    /// [`Error::OutOfMemory`].
    pub fn save(&self) -> Result<Vec<u8>, Error> {
        save::seal(&save::capture(self.program.compiled(), &self.state, &self.parking)?)
    }

    /// Takes the state of a save, which may have been made under another version of the model.
    ///
    /// The seed, policy and parked state become those of the save. The memory budget, watches and
    /// reserves stay, and the queue of events is emptied.
    ///
    /// ```
    /// # use micromach::{Node, Options, Program, Source, World};
    /// let old = Program::compile(&[Source::new("1.0", "auto source mine  pool gold  mine -3-> gold")])?;
    /// let mut world = World::new(&old, Options::default())?;
    /// world.step()?;
    /// let save = world.save()?;
    ///
    /// let new = Program::compile(&[Source::new("1.3", "auto source mine  pool coins was gold  mine -4-> coins")])?;
    /// let mut world = World::new(&new, Options::default())?;
    /// assert_eq!(world.load(&save)?.to_string(), "renamed `gold` to `coins`");
    /// assert_eq!(world.get(Node::from_path("coins"))?, 3);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::NotSave`], [`Error::NewerSave`], [`Error::TruncatedSave`], [`Error::DamagedSave`],
    /// [`Error::ForeignSave`], [`Error::OverBudget`] and [`Error::OutOfMemory`]. The world is then as it was.
    pub fn load(&mut self, save: &[u8]) -> Result<Report, Error> {
        let report;
        (*self, report) = self.loaded(save)?;
        Ok(report)
    }

    pub(crate) fn loaded(&self, save: &[u8]) -> Result<(Self, Report), Error> {
        self.refuse_in_transaction()?;
        let saved = save::open(save)?;
        let migration = Migration::of_save(self.program.compiled(), &saved, Some(self.state.budget))?;
        let state = self.with_reserves(&self.program, migration.carry()?, Some)?;
        let (mut world, report) =
            Self::from_migration(&self.program, &migration, state, self.events.capacity)?;
        world.watch_all(self.watches.handles())?;
        world.events.clear();
        world.events.muted = self.events.muted;
        world.events.report(self.faults());
        world.reserve_transactions_like(self)?;
        Ok((world, report))
    }

    /// Starts a world from a save, without making the model's first state. Its memory budget is the
    /// default, or what the state needs if that is more.
    ///
    /// # Errors
    /// As [`World::load`].
    pub fn from_save(program: &Program, save: &[u8], event_capacity: usize) -> Result<(Self, Report), Error> {
        let (mut world, report) = Self::open(program, save, event_capacity, None)?;
        world.state.budget = world.state.used(program.compiled()).max(Options::default().memory_budget);
        Ok((world, report))
    }

    /// As [`World::from_save`], with a memory budget of the game's choice.
    ///
    /// # Errors
    /// As [`World::load`].
    pub fn from_save_with_budget(
        program: &Program,
        save: &[u8],
        event_capacity: usize,
        memory_budget: u64,
    ) -> Result<(Self, Report), Error> {
        Self::open(program, save, event_capacity, Some(memory_budget))
    }

    /// Goes on under another program, with the state carried over as by [`World::load`].
    ///
    /// Watches, reserves and waiting events stay. The instances that it parks, brings back or begins, the
    /// watched values that it changes and an `end` that it makes true all have their events. No program is
    /// refused as another game's: what it has no place for is parked.
    ///
    /// # Errors
    /// [`Error::OverBudget`] and [`Error::OutOfMemory`]. The world is then as it was.
    pub fn reload(&mut self, program: &Program) -> Result<Report, Error> {
        let report;
        (*self, report) = self.reloaded(program)?;
        Ok(report)
    }

    pub(crate) fn reloaded(&mut self, program: &Program) -> Result<(Self, Report), Error> {
        self.refuse_in_transaction()?;
        self.report_member_changes();
        let saved = save::capture(self.program.compiled(), &self.state, &self.parking)?;
        let migration = Migration::of_own_state(program.compiled(), &saved, self.state.budget)?;
        let heirs = migration.heirs(self.program.compiled())?;
        let state = self.with_reserves(program, migration.carry()?, |node| heirs[node])?;
        let (mut world, report) = Self::from_migration(program, &migration, state, self.events.capacity)?;
        world.carry_totals_from(self, &heirs);
        world.take_over_from(self)?;
        world.reserve_transactions_like(self)?;
        Ok((world, report))
    }

    /// What is parked, in the order of the paths. It has no effect on play, and goes along in saves.
    ///
    /// ```
    /// # use micromach::{Options, Program, Source, World};
    /// let old = Program::compile(&[Source::new("1.0", "pool gold  pool relics at 2")])?;
    /// let mut world = World::new(&old, Options::default())?;
    /// world.reload(&Program::compile(&[Source::new("1.1", "pool gold")])?)?;
    ///
    /// let parked: Vec<_> = world.parked().map(|it| (it.path(), it.amount())).collect();
    /// assert_eq!(parked, [("relics", 2)]);
    /// assert!(world.forget("relics"));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn parked(&self) -> impl ExactSizeIterator<Item = &Parked> {
        self.parking.listing().iter()
    }

    /// Discards what is parked at a path and within it, and tells whether there was any.
    pub fn forget(&mut self, path: &str) -> bool {
        self.parking.forget(path)
    }

    /// Discards all that is parked.
    pub fn forget_all(&mut self) {
        self.parking.forget_all();
    }

    fn open(
        program: &Program,
        save: &[u8],
        event_capacity: usize,
        budget: Option<u64>,
    ) -> Result<(Self, Report), Error> {
        let saved = save::open(save)?;
        let migration = Migration::of_save(program.compiled(), &saved, budget)?;
        let (mut world, report) =
            Self::from_migration(program, &migration, migration.carry()?, event_capacity)?;
        world.events.clear();
        Ok((world, report))
    }

    /// Gives each instance pool and delay of a new state the reserve of the one that it takes over from.
    fn with_reserves(
        &self,
        program: &Program,
        mut state: State,
        heir: impl Fn(NodeId) -> Option<NodeId>,
    ) -> Result<State, Error> {
        let (old, new) = (self.program.compiled(), program.compiled());
        for (id, node) in
            old.graph.nodes.entries().filter(|(_, node)| node.instances.is_some() || node.by > 1)
        {
            let Some(heir) = heir(id) else { continue };
            if let (Some(from), Some(to)) = (node.instances, new.graph.nodes[heir].instances) {
                let affordable = state.budget / new.layout.tables[to].row_cost;
                state.tables[to].reserve(affordable.min(self.state.tables[from].capacity().into()))?;
            } else if node.by > 1 && new.graph.nodes[heir].by > 1 {
                state.reserve_batches(new, heir, self.state.batch_capacity(old, id) as u64)?;
            }
        }
        Ok(state)
    }

    /// Makes a world around the state that a migration has carried, and begins the instances that are new.
    fn from_migration(
        program: &Program,
        migration: &Migration<'_>,
        state: State,
        event_capacity: usize,
    ) -> Result<(Self, Report), Error> {
        let mut world = Self::around(program, state, event_capacity)?;
        world.parking = migration.parking()?;
        let (state, memory, events) = (&mut world.state, world.memory.get_mut(), &mut world.events);
        let mut new =
            FirstAmounts { model: program.compiled(), state, asking: Asking::BetweenSteps, memory, events };
        migration.plan_rest(&mut new, &mut world.scratch.turnover)?;

        let faults = world.events.faults.take();
        world.change_instances()?;
        world.clear_totals();
        if world.faults().contains(Faults::BUDGET) {
            return Err(Error::OverBudget { budget: world.state.budget });
        }
        world.events.report(faults);
        world.rebase();
        let report = world.eval(|eval| migration.report(eval))?;
        Ok((world, report))
    }
}
