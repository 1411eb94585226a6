//! Where state lives: each table has columns of 64-bit cells, and columns of flag bytes.

use std::ops::Range;
use std::sync::Arc;

use super::{ActorId, Books, Reach, Wiring};
use crate::graph::{FlowId, Graph, IdVec, Kind, Node, NodeId, TableId, When};

/// One bit of a column of flags.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Flag {
    /// The column.
    pub column: u32,
    /// The bit. The top level gives each flag a byte of its own, so there it is 1.
    pub mask: u8,
}

/// The columns of a pool, gate or delay, which follow one another.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct NodeColumns {
    /// The amount.
    pub amount: usize,
    /// A delay's place among its table's [`TableLayout::delays`].
    pub(crate) queue: usize,
    /// Whether it has [`Self::unripe`].
    pub(crate) holds_back: bool,
}

impl NodeColumns {
    /// The second word of a real amount, whose first is in `amount`. See [`crate::number::Real::to_bits`].
    pub const fn scale(self) -> usize {
        self.amount + 1
    }

    /// How many times an action has succeeded.
    pub const fn successes(self) -> usize {
        self.amount
    }

    /// How many instances an instance pool has ever made.
    pub const fn made(self) -> usize {
        self.amount + 1
    }

    /// Which of its written outputs a gate is at. A random gate has no place.
    pub const fn output(self) -> usize {
        self.amount + 1
    }

    /// How much a gate has given to that output.
    pub const fn given(self) -> usize {
        self.amount + 2
    }

    /// The serial of the instance that a gate is at, if that output stands for one in each instance; else 0.
    pub const fn served(self) -> usize {
        self.amount + 3
    }

    /// The columns of a gate's place in its circle.
    pub const fn place(self) -> [usize; 3] {
        [self.output(), self.given(), self.served()]
    }

    /// How much of its amount a delay still holds back. One `by` 1 has this only if actions take from it, and it
    /// is 0 between steps.
    pub const fn unripe(self) -> usize {
        self.amount + 1
    }
}

/// One bit of a table's history, which only a change of the model reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct HistoryBit {
    pub column: usize,
    pub mask: u8,
}

/// What tells whether a plain pool that no flow touches is a tuning pool.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PoolHistory {
    /// In the top level's row: under an earlier model, a flow touched it or it was of another kind.
    pub played: HistoryBit,
    /// In the pool's own rows: the game has set it or added to it.
    pub set: HistoryBit,
}

/// The shape of one table.
#[derive(Debug, Default)]
pub struct TableLayout {
    /// How many columns of cells it has.
    pub columns: usize,
    /// How many columns of flags it has.
    pub flag_columns: usize,
    /// How many columns of history bytes it has. They take nothing from the memory budget.
    pub(crate) history_columns: usize,
    /// Its pools, gates and delays.
    pub holders: Vec<NodeId>,
    /// Its delays `by` more than 1.
    pub delays: Vec<NodeId>,
    /// Its pools whose `at` is not constant.
    pub computed_at: Vec<NodeId>,
    /// The columns of their amounts.
    pub computed_columns: Vec<usize>,
    /// Its `start` nodes.
    pub starters: Vec<ActorId>,
    /// The tables of its instance pools.
    pub children: Vec<TableId>,
    /// The columns of its flows' remainders.
    pub remainders: Vec<usize>,
    /// Its flags that only a firing sets.
    pub woken: Vec<Flag>,
    /// The columns of the flags that ask its actions. Only those of [`Layout::due`] follow.
    pub(crate) asking_columns: Range<usize>,
    /// Its flags for requests to nodes that nothing can ask.
    pub(crate) never_set: Vec<Flag>,
    /// What a row takes from the memory budget.
    pub row_cost: u64,
    /// The same, with the instances that a new row is sure to begin with.
    pub birth_cost: u64,
    /// What one batch in each long delay of a row takes from the budget.
    batch_cost_per_step: u64,
    /// How many flags the last column has.
    last_flags: u32,
    history_bits: usize,
}

impl TableLayout {
    /// In an instance table, the row's rank among all those ever made in it, from 1.
    pub const SERIAL: usize = 0;
    /// In an instance table, the game's tag.
    pub const TAG: usize = 1;
    /// In a nested instance table, the row of the instance around it. Rows are sorted by this, then by age.
    pub const PARENT: usize = 2;
    /// In a nested instance table, the row's number in its own pool. Elsewhere that is its serial.
    pub const NUMBER: usize = 3;

    /// What so many rows with batches of this cost must have had in their budget. A long delay takes what
    /// enters in a step if the budget had room for one batch, so the newest of each row may lie beyond it.
    pub(crate) fn least_budget(&self, len: u64, batch_cost: u64) -> u64 {
        let older = batch_cost.saturating_sub(self.batch_cost_per_step.saturating_mul(len));
        self.row_cost.saturating_mul(len).saturating_add(older)
    }

    fn add_columns(&mut self, count: usize, cost: u64) -> usize {
        let first = self.columns;
        self.columns += count;
        self.row_cost += cost;
        first
    }

    fn add_remainder(&mut self) -> usize {
        let column = self.add_columns(1, CELL_COST);
        self.remainders.push(column);
        column
    }

    fn add_history_bit(&mut self) -> HistoryBit {
        let bit = HistoryBit { column: self.history_bits / 8, mask: 1 << (self.history_bits % 8) };
        self.history_bits += 1;
        self.history_columns = bit.column + 1;
        bit
    }

    fn add_flag(&mut self, table: TableId) -> Flag {
        let per_byte = if table == TableId::TOP { 1 } else { u8::BITS };
        if self.last_flags.is_multiple_of(per_byte) {
            (self.flag_columns, self.last_flags) = (self.flag_columns + 1, 0);
        }
        self.last_flags += 1;
        Flag { column: self.flag_columns as u32 - 1, mask: 1 << (self.last_flags - 1) }
    }

    /// Has the next flag start a column, and gives that.
    fn start_flag_column(&mut self) -> usize {
        self.last_flags = 0;
        self.flag_columns
    }
}

/// The shape of a state.
#[derive(Debug)]
pub struct Layout {
    /// Each table's shape.
    pub tables: IdVec<TableId, TableLayout>,
    /// The columns of each node that holds something.
    pub nodes: IdVec<NodeId, NodeColumns>,
    /// The column of each `carry` flow's remainder.
    pub remainders: IdVec<FlowId, Option<usize>>,
    /// Set while a trigger or `start` asks an actor for the next step. Every actor has one, as a
    /// request may outlive the trigger that made it when the model changes.
    pub requested: IdVec<ActorId, Flag>,
    /// Set while the game has activated a `user` node for the next step.
    pub activated: IdVec<ActorId, Option<Flag>>,
    /// Set while a firing asks an actor for a wave, so clear between calls.
    pub woken: IdVec<ActorId, Option<Flag>>,
    /// Set from the start of a step or wave that asks an action until its turn, so clear between calls.
    pub due: IdVec<ActorId, Option<Flag>>,
    /// The history of each plain pool that no flow touches. No other node can ever be a tuning pool.
    pub(crate) history: IdVec<NodeId, Option<PoolHistory>>,
    /// Where totals are kept.
    pub books: Arc<Books>,
}

/// The budget's units are the bytes of a plain layout, whatever the real one takes.
const CELL_COST: u64 = 8;
const NODE_COST: u64 = 1;
const INSTANCE_COST: u64 = 2 * CELL_COST;

/// What a batch in a long delay takes from the budget.
pub(crate) const BATCH_COST: u64 = CELL_COST;

const LONGEST_SHORT_DELAY: u32 = 64;

/// Whether a delay pays the budget for each batch in transit. A shorter one pays for all its steps with its row.
pub(crate) fn is_long_delay(node: &Node) -> bool {
    node.by > LONGEST_SHORT_DELAY
}

/// What each batch in a delay takes from the budget.
pub(crate) fn batch_cost(delay: &Node) -> u64 {
    if is_long_delay(delay) { BATCH_COST } else { 0 }
}

impl Layout {
    pub(super) fn new(graph: &Graph, wiring: &Wiring, firing: &Reach) -> Self {
        let mut tables = graph.tables.map(|table| match table.depth {
            0 => TableLayout::default(),
            1 => TableLayout { columns: TableLayout::TAG + 1, row_cost: INSTANCE_COST, ..Default::default() },
            _ => TableLayout {
                columns: TableLayout::NUMBER + 1,
                row_cost: INSTANCE_COST,
                ..Default::default()
            },
        });
        let mut nodes = IdVec::<NodeId, NodeColumns>::default();
        for (id, node) in graph.nodes.entries() {
            let table = &mut tables[node.table];
            let is_tapped = node.by == 1 && wiring.tapped_delays.binary_search(&id).is_ok();
            nodes.push(NodeColumns {
                amount: table.add_columns(width(node) + usize::from(is_tapped), cost(node)),
                holds_back: node.by > 1 || is_tapped,
                queue: table.delays.len(),
            });
            table.delays.extend((node.by > 1).then_some(id));
            table.batch_cost_per_step += batch_cost(node);
            table.holders.extend(node.holds().then_some(id));
            table.computed_at.extend(graph.exprs.constant(node.at).is_none().then_some(id));
            if table.computed_at.last() == Some(&id) {
                table.computed_columns.extend((nodes[id].amount..).take(1 + usize::from(node.is_real())));
            }
            table.starters.extend((node.when == When::Start).then_some(wiring.actor_of[id]));
            table.children.extend(node.instances);
        }
        let remainders = graph.flows.map(|flow| flow.carry.then(|| tables[flow.table].add_remainder()));
        add_birth_costs(graph, &mut tables);
        let books = Arc::new(Books::new(graph, &nodes, tables[TableId::TOP].columns));
        tables[TableId::TOP].columns = books.columns.end;

        // Flags that change from step to step come first, so that they share bytes.
        let could_act = graph.could_ever_act();
        let (actions, others): (Vec<_>, Vec<_>) =
            wiring.actors.entries().partition(|(_, actor)| actor.is_action);
        let (busy, idle): (Vec<_>, Vec<_>) =
            others.iter().partition(|(_, actor)| actor.delivers || (could_act[actor.node] && !actor.auto));
        let mut requested = wiring.actors.map(|_| Flag::default());
        let [mut activated, mut woken, mut due] = [(); 3].map(|()| wiring.actors.map(|_| None));
        // The flags of actions have columns of their own, so that one look tells whether any is asked.
        for (group, by_use) in [(&others, [busy, idle].concat()), (&actions, actions.clone())] {
            tables.iter_mut().for_each(|table| table.asking_columns.start = table.start_flag_column());
            let mut flag = |table: TableId| tables[table].add_flag(table);
            by_use.into_iter().for_each(|(id, actor)| requested[id] = flag(actor.table));
            for &(id, actor) in group {
                activated[id] = (!actor.delivers && graph.nodes[actor.node].when == When::User)
                    .then(|| flag(actor.table));
            }
            for &(id, actor) in group {
                let can_wake = if actor.is_action { firing.triggered[id] } else { firing.asked[id] };
                woken[id] = can_wake.then(|| flag(actor.table));
            }
        }
        tables.iter_mut().for_each(|table| table.asking_columns.end = table.start_flag_column());
        actions.iter().for_each(|&(id, actor)| due[id] = Some(tables[actor.table].add_flag(actor.table)));
        for (actor, &flag) in woken.entries() {
            tables[wiring.actors[actor].table].woken.extend(flag);
        }
        for (id, actor) in wiring.actors.entries().filter(|(_, actor)| !graph.can_be_asked(actor.node)) {
            tables[actor.table].never_set.extend(activated[id].into_iter().chain([requested[id]]));
        }
        let history = add_history(graph, &mut tables);
        Self { tables, nodes, remainders, requested, activated, woken, due, history, books }
    }
}

fn add_history(
    graph: &Graph,
    tables: &mut IdVec<TableId, TableLayout>,
) -> IdVec<NodeId, Option<PoolHistory>> {
    let touched = graph.touched();
    let mut add = |table: TableId| tables[table].add_history_bit();
    let history = |(id, node): (NodeId, &Node)| {
        (node.is_plain_pool() && !touched[id])
            .then(|| PoolHistory { played: add(TableId::TOP), set: add(node.table) })
    };
    graph.nodes.entries().map(history).collect()
}

fn width(node: &Node) -> usize {
    match node.kind {
        Kind::Source | Kind::Drain | Kind::Converter => 0,
        Kind::Pool if node.instances.is_some() || node.is_real() => 2,
        Kind::Gate if !node.random => 4,
        Kind::Delay if node.by > 1 => 2,
        Kind::Pool | Kind::Gate | Kind::Delay | Kind::Choice | Kind::Action => 1,
    }
}

fn cost(node: &Node) -> u64 {
    // To count must not change what there is room for.
    if node.is_meter() {
        return 0;
    }
    let cells = match node.by {
        // So a long delay that is full costs what a short one's rule would ask.
        _ if is_long_delay(node) => 2,
        by @ 2.. => u64::from(by) + 1,
        _ => width(node) as u64,
    };
    NODE_COST + CELL_COST * cells
}

fn add_birth_costs(graph: &Graph, tables: &mut IdVec<TableId, TableLayout>) {
    for (id, table) in graph.tables.entries().rev() {
        let cost = tables[id].birth_cost.saturating_add(tables[id].row_cost);
        tables[id].birth_cost = cost;
        if let Some(count) = table.pool.and_then(|pool| graph.exprs.whole(graph.nodes[pool].at)) {
            let parent = &mut tables[table.parent].birth_cost;
            *parent = parent.saturating_add(cost.saturating_mul(count.unsigned_abs()));
        }
    }
}
