//! Reading values.

use super::World;
use crate::compile::TableLayout;
use crate::error::Error;
use crate::graph::{Kind, Named, NodeId, TableId};
use crate::handle::{Instance, Node, Target};
use crate::hash::PathHash;
use crate::number::Faults;
use crate::state::Row;

impl World {
    /// The value of a node, or the whole part of a `let`.
    ///
    /// # Errors
    /// [`Error::UnknownNode`], [`Error::UnknownInstance`] and [`Error::NeedsInstance`], as every
    /// call that takes a [`Target`].
    pub fn get(&self, target: impl Into<Target>) -> Result<i64, Error> {
        let (named, row) = self.resolve(target.into())?;
        Ok(match self.program.compiled().plain_column(named) {
            Some(column) => self.state.cell(row, column),
            None => self.reported(self.eval(|eval| eval.named(named, row).cut())),
        })
    }

    /// The value of a node or `let`, with its fraction.
    pub fn get_real(&self, target: impl Into<Target>) -> Result<f64, Error> {
        let (named, row) = self.resolve(target.into())?;
        let value = self.eval(|eval| eval.named(named, row));
        Ok(self.reported(value.to_f64()))
    }

    /// A pool's `max` at present, if it has one.
    pub fn capacity(&self, target: impl Into<Target>) -> Result<Option<i64>, Error> {
        let (pool, row) = self.resolve_pool(target.into())?;
        let max = self.program.compiled().graph.nodes[pool].max;
        Ok(max.map(|max| self.reported(self.eval(|eval| eval.whole(max, row)))))
    }

    /// Writes one member of every instance, in the order of [`World::instances`], and gives how many
    /// there are. For nested pools that is every instance in every outer one.
    ///
    /// # Errors
    /// [`Error::BufferTooSmall`], in which case nothing is written.
    pub fn get_all(&self, member: Node, values: &mut [i64]) -> Result<usize, Error> {
        let (model, named) = (self.program.compiled(), self.named(member)?);
        let table = model.graph.table_of(named);
        let needed = self.state.tables[table].len as usize;
        let values = values.get_mut(..needed).ok_or(Error::BufferTooSmall { needed })?;
        match model.plain_column(named) {
            Some(column) => values.copy_from_slice(self.state.tables[table].column(column)),
            None => self.get_each(member, |index, value| values[index] = value)?,
        }
        Ok(needed)
    }

    /// Hands `take` each value of [`World::get_all`] with its index, for a game that keeps them in
    /// structs of its own.
    ///
    /// # Panics
    /// It may, if `take` reads this world.
    pub fn get_each(&self, member: Node, mut take: impl FnMut(usize, i64)) -> Result<(), Error> {
        let (model, named) = (self.program.compiled(), self.named(member)?);
        let table = model.graph.table_of(named);
        match model.plain_column(named) {
            Some(column) => {
                let values = self.state.tables[table].column(column);
                values.iter().enumerate().for_each(|(index, &value)| take(index, value));
            }
            None => self.eval(|eval| {
                for (index, row) in self.state.rows(table).enumerate() {
                    take(index, self.reported(eval.named(named, row).cut()));
                }
            }),
        }
        Ok(())
    }

    /// Finds a path that may name instances by their numbers, such as `towers[2].sell`. A path that
    /// ends in a number, `towers[2]`, gives the pool with that instance.
    ///
    /// # Errors
    /// [`Error::UnknownNode`] and [`Error::UnknownNumber`].
    pub fn locate(&self, path: &str) -> Result<Target, Error> {
        let (mut hash, mut instance, mut rest) = (PathHash::EMPTY, None, path);
        while let Some((names, after)) = rest.split_once('[') {
            hash = hash.then(names);
            let numbered =
                after.split_once(']').and_then(|(number, after)| Some((number.parse().ok()?, after)));
            let (number, after) = numbered.ok_or(Error::UnknownNode(Node::from_path(path)))?;
            instance = Some(self.numbered(Target { node: Node(hash.handle()), instance }, number)?);
            rest = after;
        }
        let node = Node(hash.then(rest).handle());
        self.named(node).map(|_| Target { node, instance })
    }

    fn numbered(&self, pool: Target, number: u64) -> Result<Instance, Error> {
        let (_, table, parent) = self.resolve_instance_pool(pool)?;
        let (rows, span) = (&self.state.tables[table], self.state.span(parent, table));
        let numbers = rows.column(if rows.depth > 1 { TableLayout::NUMBER } else { TableLayout::SERIAL });
        let found = numbers[span.start as usize..span.end as usize].binary_search(&(number as i64)).ok();
        let instance =
            found.and_then(|offset| self.state.instance(Row { table, index: span.start + offset as u32 }));
        instance.ok_or(Error::UnknownNumber { pool: pool.node, number })
    }

    pub(crate) fn reported<T>(&self, (value, faults): (T, Faults)) -> T {
        self.events.report(faults);
        value
    }

    #[inline]
    pub(crate) fn named(&self, node: Node) -> Result<Named, Error> {
        self.program.compiled().graph.named(node.0).ok_or(Error::UnknownNode(node))
    }

    pub(crate) fn row_of(&self, instance: Instance) -> Result<Row, Error> {
        self.state.find(instance).ok_or(Error::UnknownInstance(instance))
    }

    /// What a target stands for, and its row. The instance may lie deeper than the node.
    #[inline]
    pub(crate) fn resolve(&self, target: Target) -> Result<(Named, Row), Error> {
        let named = self.named(target.node)?;
        let table = self.program.compiled().graph.table_of(named);
        let given = target.instance.map_or(Ok(Row::TOP), |instance| self.row_of(instance))?;
        let row = self.state.around(given, table);
        if row.table == table { Ok((named, row)) } else { Err(Error::NeedsInstance(target.node)) }
    }

    pub(crate) fn resolve_pool(&self, target: Target) -> Result<(NodeId, Row), Error> {
        match self.resolve(target)? {
            (Named::Node(id), row) if self.program.compiled().graph.nodes[id].kind == Kind::Pool => {
                Ok((id, row))
            }
            _ => Err(Error::NotPool(target.node)),
        }
    }

    pub(crate) fn instance_pool(&self, node: Node) -> Result<(NodeId, TableId), Error> {
        let Named::Node(id) = self.named(node)? else { return Err(Error::NotInstancePool(node)) };
        Ok((id, self.program.compiled().graph.nodes[id].instances.ok_or(Error::NotInstancePool(node))?))
    }

    pub(crate) fn resolve_instance_pool(&self, target: Target) -> Result<(NodeId, TableId, Row), Error> {
        let (pool, table) = self.instance_pool(target.node)?;
        Ok((pool, table, self.resolve(target)?.1))
    }
}
