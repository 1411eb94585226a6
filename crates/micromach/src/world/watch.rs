//! Values that the game follows.

use super::eval::{Asking, Eval};
use super::memory::zeroed;
use super::{EventKind, Row, World};
use crate::compile::{Compiled, TableLayout};
use crate::error::Error;
use crate::graph::{IdVec, Named, NodeId, TableId};
use crate::handle::Node;

#[derive(Clone, Debug)]
struct Watch {
    /// The handle that the game gave, which may be that of a `ref`.
    handle: Node,
    named: Named,
    table: TableId,
    /// Its column among the table's last seen values.
    column: usize,
    /// The last serial whose value has been seen. Younger rows have no change to report.
    newest: u64,
}

#[derive(Clone, Debug)]
pub(crate) struct Watches {
    top: Vec<Watch>,
    members: Vec<Watch>,
    /// Watches whose nodes a reload has taken away. A later one may bring them back.
    dormant: Vec<Node>,
    /// The nodes that report when they act.
    pub(crate) nodes: IdVec<NodeId, bool>,
    /// Members are compared only before a step or a poll, so that acting on one instance does not cost a pass over all.
    members_are_stale: bool,
    /// Set while `advance` merges changes.
    pub(crate) paused: bool,
}

impl Watches {
    pub(crate) fn new(model: &Compiled) -> Self {
        let nodes = model.graph.nodes.map(|_| false);
        Self {
            top: Vec::new(),
            members: Vec::new(),
            dormant: Vec::new(),
            nodes,
            members_are_stale: false,
            paused: false,
        }
    }

    /// Ends a pause, in which nodes that had acted were hushed.
    pub(crate) fn resume(&mut self) {
        self.paused = false;
        for watch in self.top.iter().chain(&self.members) {
            if let Named::Node(id) = watch.named {
                self.nodes[id] = true;
            }
        }
    }

    /// What the game has asked to watch.
    pub(crate) fn handles(&self) -> impl Iterator<Item = Node> {
        self.top.iter().chain(&self.members).map(|watch| watch.handle).chain(self.dormant.iter().copied())
    }
}

impl World {
    /// Reports from now on when the whole part of this value changes, and when the node acts. A
    /// member is watched in every instance.
    ///
    /// # Errors
    /// [`Error::UnknownNode`] and [`Error::OutOfMemory`].
    pub fn watch(&mut self, node: Node) -> Result<(), Error> {
        let named = self.named(node)?;
        if self.watches.handles().any(|handle| handle == node) {
            return Ok(());
        }
        self.report_member_changes();
        self.add_watch(node, named)?;
        self.rebase_watches();
        self.follow_watches()
    }

    /// Gives a new world the watches of the one that it replaces.
    pub(crate) fn watch_all(&mut self, handles: impl Iterator<Item = Node>) -> Result<(), Error> {
        for node in handles {
            match self.named(node) {
                Ok(named) => self.add_watch(node, named)?,
                Err(_) => self.watches.dormant.push(node),
            }
        }
        self.rebase_watches();
        self.follow_watches()
    }

    fn add_watch(&mut self, node: Node, named: Named) -> Result<(), Error> {
        let table = self.program.compiled().graph.table_of(named);
        let rows = &mut self.state.tables[table];
        let list = if table == TableId::TOP { &mut self.watches.top } else { &mut self.watches.members };
        let column = list.iter().filter(|watch| watch.table == table).count();
        if rows.seen.len() <= column * rows.stride {
            rows.seen = zeroed(column + 1, rows.stride)?;
        }
        list.push(Watch { handle: node, named, table, column, newest: 0 });
        if let Named::Node(id) = named {
            self.watches.nodes[id] = true;
        }
        Ok(())
    }

    /// Stops watching. It is no error if the node was not watched.
    pub fn unwatch(&mut self, node: Node) {
        self.report_member_changes();
        let mut columns = self.state.tables.map(|_| 0);
        self.watches.nodes.fill(false);
        self.watches.dormant.retain(|&dormant| dormant != node);
        for list in [&mut self.watches.top, &mut self.watches.members] {
            list.retain(|watch| watch.handle != node);
            for watch in list {
                watch.column = columns[watch.table];
                columns[watch.table] += 1;
                if let Named::Node(id) = watch.named {
                    self.watches.nodes[id] = true;
                }
            }
        }
        self.rebase_watches();
    }

    /// Lets the step know who must report acting.
    pub(crate) fn follow_watches(&mut self) -> Result<(), Error> {
        self.fast.follow(self.program.compiled(), &self.watches.nodes, &mut self.state)
    }

    pub(crate) fn rebase_watches(&mut self) {
        let muted = std::mem::replace(&mut self.events.muted, true);
        self.compare_watches(true);
        self.compare_watches(false);
        self.events.muted = muted;
    }

    #[inline]
    pub(crate) fn report_changes(&mut self) {
        if !self.watches.paused {
            self.watches.members_are_stale = !self.watches.members.is_empty();
            if !self.watches.top.is_empty() {
                self.compare_watches(true);
            }
        }
    }

    #[inline]
    pub(crate) fn report_member_changes(&mut self) {
        if std::mem::take(&mut self.watches.members_are_stale) {
            self.compare_watches(false);
        }
    }

    #[inline(never)]
    fn compare_watches(&mut self, top: bool) {
        let model = self.program.compiled();
        for watch in if top { &mut self.watches.top } else { &mut self.watches.members } {
            let table = watch.table;
            // Taken out, as evaluation borrows the whole state.
            let mut seen = std::mem::take(&mut self.state.tables[table].seen);
            let (state, rows) = (&self.state, &self.state.tables[table]);
            let mut eval = Eval::new(model, state, Asking::BetweenSteps, self.memory.get_mut());
            let plain = model.plain_column(watch.named).map(|column| rows.column(column));
            for (index, seen) in (0..rows.len).zip(&mut seen[watch.column * rows.stride..]) {
                let row = Row { table, index };
                let new = plain
                    .map_or_else(|| eval.named(watch.named, row).cut().0, |column| column[index as usize]);
                let old = std::mem::replace(seen, new);
                if old != new && (top || rows.cell(TableLayout::SERIAL, index) as u64 <= watch.newest) {
                    self.events.push(EventKind::Changed { old, new }, watch.handle.0, state, row);
                }
            }
            watch.newest = rows.made;
            self.state.tables[table].seen = seen;
        }
    }
}
