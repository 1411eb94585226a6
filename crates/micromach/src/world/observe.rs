//! Reading values.

use super::World;
use crate::compile::TableLayout;
use crate::error::Error;
use crate::graph::{Kind, Named, NodeId, TableId};
use crate::handle::{Instance, Node, Target};
use crate::hash::PathHash;
use crate::number::{BigNumber, Faults, Real};
use crate::state::Row;

impl World {
    /// The value of a node, or the whole part of a real pool or `let`. That of a choice is its row's place, from 0.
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

    /// The value of a node or `let`, however large. A whole number keeps 53 significant bits.
    pub fn get_big(&self, target: impl Into<Target>) -> Result<BigNumber, Error> {
        let (named, row) = self.resolve(target.into())?;
        let value = self.eval(|eval| eval.named(named, row));
        Ok(BigNumber(self.reported((value.to_inexact(), value.faults))))
    }

    /// The key of the row that a choice holds. Only an action changes it.
    ///
    /// # Errors
    /// [`Error::NotChoice`].
    pub fn choice(&self, target: impl Into<Target>) -> Result<&str, Error> {
        let (model, target) = (self.program.compiled(), target.into());
        if let (Named::Node(id), row) = self.resolve(target)?
            && let Some(keys) = &model.graph.nodes[id].keys
        {
            return Ok(&keys[self.state.amount(model, id, row) as usize]);
        }
        Err(Error::NotChoice(target.node))
    }

    /// The whole part of a pool's `max` at present, if it has one.
    pub fn capacity(&self, target: impl Into<Target>) -> Result<Option<i64>, Error> {
        let (pool, row) = self.resolve_pool(target.into())?;
        let max = self.program.compiled().graph.nodes[pool].max;
        Ok(max.map(|max| self.reported(self.eval(|eval| eval.whole(max, row)))))
    }

    /// [`World::capacity`], with the fraction and the size that a real pool's may have.
    pub fn capacity_big(&self, target: impl Into<Target>) -> Result<Option<BigNumber>, Error> {
        let (pool, row) = self.resolve_pool(target.into())?;
        Ok(self.real_max(pool, row).map(BigNumber))
    }

    pub(super) fn real_max(&self, pool: NodeId, row: Row) -> Option<Real> {
        let max = self.program.compiled().graph.nodes[pool].max?;
        let max = self.eval(|eval| eval.bound(pool, max, row));
        Some(self.reported((max.to_inexact(), max.faults)))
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
    /// ends in a number, `towers[2]`, gives the pool with that instance. A family's subscripts are
    /// written alike: `cell[3]`, or `camps[3][2]` for instance 2 of the pool `camps[3]`.
    ///
    /// # Errors
    /// [`Error::UnknownNode`] and [`Error::UnknownNumber`].
    pub fn locate(&self, path: &str) -> Result<Target, Error> {
        let (mut hash, mut instance, mut rest) = (PathHash::EMPTY, None, path);
        let unknown = Error::UnknownNode(Node::from_path(path));
        while let Some((names, after)) = rest.split_once('[') {
            hash = hash.then(names);
            let (number, after) = after.split_once(']').ok_or(unknown)?;
            let node = Node(hash.handle());
            // A family's own name is no node, so a number after a node can only be an instance's.
            if self.named(node).is_ok() {
                let number = number.parse().map_err(|_| unknown)?;
                instance = Some(self.numbered(Target { node, instance }, number)?);
            } else {
                hash = hash.then("[").then(number).then("]");
            }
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
