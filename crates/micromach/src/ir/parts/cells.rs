//! Which cells a quiet step or its actions may change.

use super::{Roots, Sets};
use crate::compile::{Compiled, Flag};
use crate::graph::{ActionId, CommandKind, IdVec, Kind, NodeId, Path, TableId, When};
use crate::ir::{Cell, Role};

/// What a cell holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CellKind {
    /// A whole amount, or an action's count of successes.
    Count,
    /// The first word of a real amount, and the second.
    Real,
    Scale,
    /// That of a `carry` flow.
    Remainder,
    /// A request, a gate's place, or what a delay holds back. To add the same to it again and again means nothing.
    Mark,
    /// A request that a quiet step does not allow for.
    Stray,
}

#[derive(Clone, Copy, Debug)]
pub struct Changing {
    pub table: TableId,
    pub cell: Cell,
    pub kind: CellKind,
    /// The node that it belongs to.
    pub node: NodeId,
}

/// Numbers the cells of all tables in one run.
#[derive(Debug)]
pub struct CellNumbers {
    /// For each table, the number of its first column and of its first flag.
    firsts: IdVec<TableId, [usize; 2]>,
    pub count: usize,
}

impl CellNumbers {
    fn new(model: &Compiled) -> Self {
        let (mut firsts, mut count) = (IdVec::default(), 0);
        for (table, layout) in model.layout.tables.entries() {
            firsts.push([count, count + layout.columns]);
            count += layout.columns + layout.flag_columns * flags_per_column(table);
        }
        Self { firsts, count }
    }

    #[inline(always)]
    pub fn of(&self, table: TableId, cell: Cell) -> usize {
        match cell {
            Cell::Column(column) => self.firsts[table][0] + column as usize,
            Cell::Flag(Flag { column, mask }) => {
                self.firsts[table][1]
                    + column as usize * flags_per_column(table)
                    + mask.trailing_zeros() as usize
            }
        }
    }
}

fn flags_per_column(table: TableId) -> usize {
    if table == TableId::TOP { 1 } else { u8::BITS as usize }
}

pub(super) struct Cells<'a> {
    model: &'a Compiled,
    pub numbers: CellNumbers,
    is_changing: Vec<bool>,
    list: Vec<Changing>,
}

/// The columns of a node, each with what it holds.
pub(super) fn columns(model: &Compiled, id: NodeId) -> impl Iterator<Item = (Cell, CellKind)> + use<> {
    use CellKind::{Count, Mark, Real, Scale};
    let (node, columns) = (&model.graph.nodes[id], model.layout.nodes[id]);
    let kinds: &[_] = match node.kind {
        Kind::Source | Kind::Drain | Kind::Converter => &[],
        // It changes only when instances begin or end.
        _ if node.instances.is_some() => &[],
        _ if node.is_real() => &[Real, Scale],
        Kind::Gate if !node.random => &[Count, Mark, Mark, Mark],
        _ if columns.holds_back => &[Count, Mark],
        _ => &[Count],
    };
    (columns.amount as u32..).map(Cell::Column).zip(kinds.iter().copied())
}

/// The flags that ask a node, and its delivery.
pub(super) fn requests(model: &Compiled, id: NodeId) -> impl Iterator<Item = Flag> {
    let actor = model.wiring.actor_of[id];
    [Some(actor), model.wiring.actors[actor].delivery]
        .into_iter()
        .flatten()
        .map(|it| model.layout.requested[it])
}

/// The remainders that a `reset` of a node clears.
pub(super) fn remainders(model: &Compiled, id: NodeId) -> impl Iterator<Item = (TableId, Cell)> {
    model.agenda.carries[id].iter().filter_map(|&flow| {
        Some((model.graph.flows[flow].table, Cell::Column(model.layout.remainders[flow]? as u32)))
    })
}

impl<'a> Cells<'a> {
    pub fn new(
        model: &'a Compiled,
        roots: &Roots<'_>,
        running: &[ActionId],
        is_triggered: &IdVec<ActionId, bool>,
    ) -> Self {
        let numbers = CellNumbers::new(model);
        let mut cells = Self { model, is_changing: vec![false; numbers.count], numbers, list: Vec::new() };
        let (graph, step) = (&model.graph, roots.functions[roots.step].1);
        for value in &step.values {
            if let Role::Variable(Some(cell)) = value.role {
                cells.mark(value.table, cell);
            }
        }
        for inst in &step.insts {
            inst.op.stored_cell().inspect(|&cell| cells.mark(inst.table, cell));
        }
        for &delay in model.wiring.slow_delays.iter().chain(&model.wiring.tapped_delays) {
            cells.mark_columns(delay);
        }
        running.iter().for_each(|&action| cells.mark_action(action, is_triggered[action]));

        for (node, it) in graph.nodes.entries() {
            let is_allowed = |flag: Flag| match it.action {
                Some(action) => is_triggered[action],
                None => roots.covered[it.table][flag.column as usize] & flag.mask != 0,
            };
            let flags = requests(model, node).map(|flag| {
                (Cell::Flag(flag), if is_allowed(flag) { CellKind::Mark } else { CellKind::Stray })
            });
            for (cell, kind) in columns(model, node).chain(flags) {
                cells.list_if_changing(Changing { table: it.table, cell, kind, node });
            }
        }
        for (flow, column) in graph.flows.iter().zip(&model.layout.remainders) {
            let Some(column) = *column else { continue };
            let (cell, kind) = (Cell::Column(column as u32), CellKind::Remainder);
            cells.list_if_changing(Changing { table: flow.table, cell, kind, node: flow.target });
        }
        cells
    }

    fn mark(&mut self, table: TableId, cell: Cell) {
        self.is_changing[self.numbers.of(table, cell)] = true;
    }

    fn mark_columns(&mut self, node: NodeId) {
        columns(self.model, node).for_each(|(cell, _)| self.mark(self.model.graph.nodes[node].table, cell));
    }

    fn mark_request(&mut self, node: NodeId) {
        let flag = self.model.layout.requested[self.model.wiring.actor_of[node]];
        self.mark(self.model.graph.nodes[node].table, Cell::Flag(flag));
    }

    fn mark_action(&mut self, id: ActionId, is_triggered: bool) {
        let (model, action) = (self.model, &self.model.graph.actions[id]);
        self.mark_columns(action.node);
        if is_triggered {
            self.mark_request(action.node);
        }
        model.wiring.triggers[action.node]
            .iter()
            .for_each(|&it| self.mark_request(model.graph.triggers[it].target));
        for command in action.commands() {
            for node in command.paths().flat_map(Path::places).map(|place| place.node) {
                self.mark_columns(node);
                if let CommandKind::Reset { .. } = command.kind {
                    remainders(model, node).for_each(|(table, cell)| self.mark(table, cell));
                    if model.graph.nodes[node].when == When::Start {
                        self.mark_request(node);
                    }
                }
            }
        }
    }

    fn list_if_changing(&mut self, it: Changing) {
        self.list.extend(self.changing(it.table, it.cell).map(|_| it));
    }

    pub fn count(&self) -> usize {
        self.numbers.count
    }

    /// A cell's number, if it may change.
    pub fn changing(&self, table: TableId, cell: Cell) -> Option<usize> {
        Some(self.numbers.of(table, cell)).filter(|&number| self.is_changing[number])
    }

    /// Each that may change, with its number.
    pub fn all(&self) -> impl Iterator<Item = (usize, Changing)> {
        self.list.iter().map(|&it| (self.numbers.of(it.table, it.cell), it))
    }

    /// Each delay that holds something back, with the number of its amount.
    pub fn delays(&self) -> impl Iterator<Item = (usize, NodeId)> {
        let is_delay =
            |it: &Changing| it.kind == CellKind::Count && self.model.layout.nodes[it.node].holds_back;
        self.all().filter(move |(_, it)| is_delay(it)).map(|(number, it)| (number, it.node))
    }

    /// Gives each cell its table, and keeps the columns of a node together.
    pub fn join_columns(&self, sets: &mut Sets<'_>) {
        for (number, it) in self.all() {
            sets.place(number, it.table);
            if matches!((it.cell, it.kind), (Cell::Column(_), CellKind::Scale | CellKind::Mark)) {
                sets.join(number, number - 1);
            }
        }
    }
}
