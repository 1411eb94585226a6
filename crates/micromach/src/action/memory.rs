//! The space that actions need. It is sized ahead, so that they do not allocate.

use super::journal::{Entry, Told};
use crate::compile::Compiled;
use crate::error::Error;
use crate::graph::{ActionId, Command, CommandKind, Id, IdVec, NodeId, Path, TableId};
use crate::memory::{filled, make_room};
use crate::state::{Row, State};
use crate::turnover::Turnover;

/// The journal has room for at least so many entries if an action may need them, and else for two for each cell.
const FREE_ENTRIES: usize = 1 << 12;

#[derive(Debug, Default)]
pub(crate) struct ActionMemory {
    pub(super) journal: Vec<Entry>,
    /// What an observer will be told. Only the tools and quotes have one.
    pub(super) told: Vec<(NodeId, Told)>,
    /// The computed `at` values of the command at hand.
    pub(super) firsts: Vec<i64>,
    /// The nodes of the `reset` at hand.
    pub(super) resets: Vec<(NodeId, Row)>,
    /// The copies of one declaration, to be sorted.
    pub(super) turns: Vec<(ActionId, Row)>,
    /// Whether each action may be due in some row, and whether any may.
    pub is_due: IdVec<ActionId, bool>,
    pub(super) any_is_due: bool,
    /// How many rows had been made in each table when the step began.
    pub made: IdVec<TableId, u64>,
}

impl ActionMemory {
    pub fn new(model: &Compiled) -> Result<Self, Error> {
        Ok(Self {
            is_due: model.graph.actions.try_map(|_| false)?,
            made: model.graph.tables.try_map(|_| 0)?,
            ..Self::default()
        })
    }

    /// How many changes one action can make without allocating.
    pub fn most_changes(&self) -> usize {
        self.journal.capacity()
    }

    /// Makes room for what an observer is told of the usual action.
    pub fn fit_observer(&mut self) -> Result<(), Error> {
        make_room(&mut self.told, self.journal.capacity().min(FREE_ENTRIES))
    }

    /// Grows to match the reserves.
    pub fn fit(&mut self, model: &Compiled, state: &State, turnover: &Turnover) -> Result<(), Error> {
        if model.graph.actions.is_empty() {
            return Ok(());
        }
        let rows = |action: u32| {
            state.tables[model.graph.nodes[model.graph.actions[ActionId(action)].node].table].stride
        };
        for declaration in model.agenda.declarations.iter().filter(|it| it.is_mixed) {
            make_room(&mut self.turns, declaration.copies.clone().map(rows).sum())?;
        }
        let mut sizes =
            Sizes { model, state, known: filled(None, model.graph.actions.len())?, most_paths: 1 };
        let most = model.graph.actions.ids().map(|action| sizes.of_action(action)).max().unwrap_or(0);
        let most_paths = sizes.most_paths;
        make_room(&mut self.resets, most_paths)?;
        make_room(&mut self.firsts, most_paths * turnover.computed.iter().max().map_or(0, |most| 2 + most))?;
        let cells: usize =
            state.tables.iter().map(|rows| rows.cells.len() + rows.flags.len() + 4 * rows.stride).sum();
        let holdings: usize = model
            .layout
            .books
            .holdings
            .iter()
            .map(|it| state.tables[model.graph.nodes[it.pool].table].stride)
            .sum();
        make_room(&mut self.journal, most.min(FREE_ENTRIES + 2 * (cells + holdings)))
    }
}

/// Bounds how many entries an action can add to the journal.
struct Sizes<'a> {
    model: &'a Compiled,
    state: &'a State,
    known: Vec<Option<usize>>,
    /// The most paths that any command so far has.
    most_paths: usize,
}

impl Sizes<'_> {
    /// More than one command adds for one node that holds no instances.
    const PER_NODE: usize = 12;

    fn of_action(&mut self, id: ActionId) -> usize {
        let (graph, action) = (&self.model.graph, &self.model.graph.actions[id]);
        self.known[id.index()].unwrap_or_else(|| {
            let triggers = self.model.wiring.triggers[action.node].iter();
            let requests: usize =
                triggers.map(|&it| self.state.tables[graph.triggers[it].table].stride).sum();
            let size = self.of_block(&action.body).saturating_add(requests + 2);
            *self.known[id.index()].insert(size)
        })
    }

    fn of_block(&mut self, block: &[Command]) -> usize {
        block.iter().map(|command| self.of_command(command)).fold(0, usize::saturating_add)
    }

    fn of_command(&mut self, command: &Command) -> usize {
        let model = self.model;
        self.most_paths = self.most_paths.max(command.paths().count());
        let nodes = || command.paths().flat_map(Path::places).map(|place| place.node);
        let blocks =
            command.blocks().map(|block| self.of_block(block)).into_iter().fold(0, usize::saturating_add);
        match command.kind {
            CommandKind::For { local, .. } => blocks.saturating_mul(
                model.graph.locals[local].table.map_or(1, |table| self.state.tables[table].stride),
            ),
            CommandKind::Do { .. } => nodes()
                .filter_map(|node| model.graph.nodes[node].action)
                .map(|it| self.of_action(it))
                .max()
                .unwrap_or(0),
            CommandKind::New { local, .. } | CommandKind::Remove { local } => {
                model.graph.locals[local].table.map_or(0, |table| self.of_instance(table))
            }
            _ => nodes().fold(blocks, |size, node| {
                let carries = model.agenda.carries[node]
                    .iter()
                    .map(|&flow| self.state.tables[model.graph.flows[flow].table].stride);
                let table = model.graph.nodes[node].instances.unwrap_or(model.graph.nodes[node].table);
                let is_self = model.graph.tables[table].self_pool == Some(node);
                let instances = if model.graph.nodes[node].instances.is_some() {
                    2 * self.state.tables[table].stride
                } else {
                    is_self.into()
                };
                size.saturating_add(instances.saturating_mul(self.of_instance(table)))
                    .saturating_add(Self::PER_NODE + carries.sum::<usize>())
            }),
        }
    }

    /// For one instance that begins or ends, with all that may lie in it.
    fn of_instance(&self, table: TableId) -> usize {
        let inner = self.model.layout.tables[table].children.iter();
        let inner =
            inner.map(|&child| self.of_instance(child).saturating_mul(self.state.tables[child].stride));
        let holdings = self.model.layout.books.holdings_of(&self.model.graph, table).len();
        inner.fold(4 + 2 * holdings + 3 * self.model.wiring.gates_over[table].len(), usize::saturating_add)
    }
}
