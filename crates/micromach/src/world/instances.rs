//! Ending, listing and reserving instances.

use super::World;
use crate::compile::{BATCH_COST, TableLayout};
use crate::error::Error;
use crate::eval::Asking;
use crate::graph::{Kind, Named, NodeId, TableId};
use crate::handle::{Instance, Node, Target};
use crate::state::Row;
use crate::turnover::FirstAmounts;

impl World {
    /// Ends an instance at once, with those inside it.
    ///
    /// # Errors
    /// [`Error::UnknownInstance`], and [`Error::OutOfBounds`] if its pool is at its `min`.
    pub fn despawn(&mut self, instance: Instance) -> Result<(), Error> {
        let row = self.row_of(instance)?;
        if let Some(pool) = self.program.compiled().graph.tables[row.table].pool {
            self.changed(pool, self.state.parent(row), -1)?;
        }
        self.fit_scratch()?;
        self.scratch.turnover.end(row);
        let result = self.change_instances();
        self.report_changes();
        self.check_ends();
        result
    }

    /// A pool's instances, oldest first. A nested pool without its outer instance gives those of
    /// every outer one, in their order.
    ///
    /// # Errors
    /// [`Error::NotInstancePool`].
    pub fn instances(
        &self,
        pool: impl Into<Target>,
    ) -> Result<impl ExactSizeIterator<Item = Instance>, Error> {
        let pool = pool.into();
        let (_, table) = self.instance_pool(pool.node)?;
        let parent = if pool.instance.is_some() { self.resolve(pool)?.1 } else { Row::TOP };
        let (rows, span) = (&self.state.tables[table], self.state.span(parent, table));
        let serials = &rows.column(TableLayout::SERIAL)[span.start as usize..span.end as usize];
        Ok(serials.iter().map(|&serial| Instance::new(rows.key, serial as u64)))
    }

    /// Makes room for `count` instances of an instance pool, or `count` batches in transit through a delay,
    /// so that it does not allocate until it has more. A batch is what enters in one step. For a member
    /// of an instance pool, `count` is the total over all instances.
    ///
    /// # Errors
    /// [`Error::NotInstancePool`] if the node is neither, [`Error::OverBudget`] if so many could never be,
    /// and [`Error::OutOfMemory`].
    pub fn reserve(&mut self, node: Node, count: usize) -> Result<(), Error> {
        let graph = &self.program.compiled().graph;
        if let Some(Named::Node(delay)) = graph.named(node.0)
            && graph.nodes[delay].kind == Kind::Delay
        {
            return self.reserve_batches(delay, count as u64);
        }
        let (_, table) = self.instance_pool(node)?;
        if count as u64 > self.state.budget / self.program.compiled().layout.tables[table].row_cost {
            return Err(Error::OverBudget { budget: self.state.budget });
        }
        self.reserve_rows(table, self.program.compiled().agenda.rows_for(table, count as u64))
    }

    fn reserve_batches(&mut self, delay: NodeId, count: u64) -> Result<(), Error> {
        let (model, budget) = (self.program.compiled(), self.state.budget);
        let node = &model.graph.nodes[delay];
        if node.by == 1 {
            return Ok(());
        }
        // A short delay's row pays as much for each of its steps.
        if count > budget / BATCH_COST {
            return Err(Error::OverBudget { budget });
        }
        // Within a step, a row's new batch may enter before its oldest has left.
        let entering = if node.table == TableId::TOP { 1 } else { count };
        self.state.reserve_batches(model, delay, count + entering)?;
        self.fit_engines()
    }

    pub(crate) fn reserve_rows(&mut self, table: TableId, count: u64) -> Result<(), Error> {
        if count > self.state.tables[table].capacity().into() {
            self.state.tables[table].reserve(count)?;
            self.scratch.turnover.outgrown = true;
        }
        self.fit_scratch()
    }

    /// An instance's number in its pool: the 3 of `towers[3]`.
    pub fn instance_number(&self, instance: Instance) -> Result<u64, Error> {
        Ok(self.state.number(self.row_of(instance)?))
    }

    /// The instance in which an instance of a nested pool lies.
    pub fn outer_instance(&self, instance: Instance) -> Result<Option<Instance>, Error> {
        Ok(self.state.instance(self.state.parent(self.row_of(instance)?)))
    }

    pub(super) fn resize_pool(&mut self, table: TableId, parent: Row, change: i64) -> Result<(), Error> {
        self.fit_scratch()?;
        let count = change.unsigned_abs();
        if change < 0 {
            self.scratch.turnover.end_oldest(&self.state, table, parent, count);
        } else {
            self.check_budget(table, count)?;
            self.scratch.turnover.begin(table, parent, count);
        }
        self.prepare_births();
        self.make_room_for_birth()?;
        self.apply_turnover_of_call()
    }

    /// Gets all the memory for the birth that is prepared, or else drops that, so that a refusal changes nothing.
    pub(super) fn make_room_for_birth(&mut self) -> Result<(), Error> {
        let turnover = &mut self.scratch.turnover;
        let room = turnover.make_rows_for_birth(self.program.compiled(), &mut self.state, &mut self.events);
        room.and(self.fit_scratch()).inspect_err(|_| self.scratch.turnover.births.clear())
    }

    /// Whether so many more instances can begin.
    pub(super) fn check_budget(&self, table: TableId, count: u64) -> Result<(), Error> {
        let model = self.program.compiled();
        let fits = count <= self.state.budget_left(model) / model.layout.tables[table].birth_cost;
        if fits { Ok(()) } else { Err(Error::OverBudget { budget: self.state.budget }) }
    }

    /// Ends and begins what was planned between steps.
    pub(crate) fn change_instances(&mut self) -> Result<(), Error> {
        self.prepare_births();
        self.apply_turnover_of_call()
    }

    /// Ends and begins instances for the game, which is then their cause in the totals.
    fn apply_turnover_of_call(&mut self) -> Result<(), Error> {
        let result = self.apply_turnover();
        self.count_instances_of_call();
        result
    }

    fn prepare_births(&mut self) {
        let (model, state, events) = (self.program.compiled(), &mut self.state, &mut self.events);
        let (turnover, memory) = (&mut self.scratch.turnover, self.memory.get_mut());
        turnover.prepare(&mut FirstAmounts { model, state, asking: Asking::BetweenSteps, memory, events });
    }
}
