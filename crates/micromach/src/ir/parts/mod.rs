//! Splits the quiet step, the checks and the actions that run unasked into parts that share no changing cell.
//!
//! While no instance begins or ends, each part can take its steps without the others. What only fetches a value,
//! such as a load or the step's number, belongs to no part: each fetches it for itself.

mod actions;
mod cells;

pub use cells::{CellKind, CellNumbers, Changing};

use super::lower::Job;
use super::{Access, Function, FunctionId, InstId, Op, Purpose, Role, ValueId};
use crate::compile::{Compiled, Lists};
use crate::graph::{ActionId, Expr, Id, IdVec, NodeId, TableId, When, ids};
use cells::Cells;

ids! {
    /// A part of a model.
    PartId,
}

/// An instruction of a part.
#[derive(Clone, Copy, Debug)]
pub struct Task {
    pub function: FunctionId,
    pub inst: InstId,
    /// The deepest table of its operands, and how many words those have.
    pub deepest: TableId,
    pub words: u32,
}

#[derive(Debug)]
pub struct Parts {
    /// The quiet step. The functions that it recalls come before it, and the checks after it.
    pub step: FunctionId,
    /// For each part, the table whose instances it leaves independent of one another, or else the top level.
    pub tables: IdVec<PartId, TableId>,
    /// These four are in the order in which a step comes to them.
    pub tasks: Lists<PartId, Task>,
    pub actions: Lists<PartId, ActionId>,
    pub cells: Lists<PartId, Changing>,
    /// The delays that hold something back.
    pub delays: Lists<PartId, NodeId>,
    pub numbers: CellNumbers,
    /// What a step costs at least for each row of each table, in sixteenths of a simple instruction at the top level.
    pub sizes: IdVec<TableId, u64>,
    /// Whether any expression reads the step's number, as a persona's dice do; and whether any has an `active`.
    pub reads_now: bool,
    pub reads_activity: bool,
    /// The part that has every changing cell which a persona or a milestone reads.
    pub lookout: Option<PartId>,
    /// Whether a trigger points to each action.
    pub is_triggered: IdVec<ActionId, bool>,
    /// Where the values of each function start among those of all that the parts run.
    pub first_values: IdVec<FunctionId, usize>,
    /// For each of those values, the instruction that only fetches it, plus 1.
    fetchers: Vec<u32>,
}

/// The functions that the parts are made of.
pub struct Roots<'a> {
    pub functions: IdVec<FunctionId, (&'a Job, &'a Function)>,
    pub step: FunctionId,
    /// The flags that it allows for in each table.
    pub covered: &'a IdVec<TableId, Vec<u8>>,
    pub checks: Vec<FunctionId>,
}

/// Cells, functions, actions and tasks, in that order, as sets that are joined.
struct Sets<'a> {
    model: &'a Compiled,
    leaders: Vec<u32>,
    /// For each item, the outermost instance table that it lies in. It is `None` if it may be repeated for each instance.
    homes: Vec<Option<TableId>>,
}

impl Sets<'_> {
    fn add(&mut self) -> usize {
        self.leaders.push(self.leaders.len() as u32);
        self.homes.push(None);
        self.leaders.len() - 1
    }

    fn leader(&mut self, mut item: usize) -> usize {
        while self.leaders[item] as usize != item {
            self.leaders[item] = self.leaders[self.leaders[item] as usize];
            item = self.leaders[item] as usize;
        }
        item
    }

    fn join(&mut self, first: usize, second: usize) {
        let (first, second) = (self.leader(first), self.leader(second));
        self.leaders[first.max(second)] = first.min(second) as u32;
    }

    /// Notes that an item has effects in a table.
    fn place(&mut self, item: usize, mut table: TableId) {
        while self.model.graph.tables[table].depth > 1 {
            table = self.model.graph.tables[table].parent;
        }
        self.homes[item] =
            Some(if self.homes[item].is_none_or(|it| it == table) { table } else { TableId::TOP });
    }
}

fn only_fetches(op: &Op) -> bool {
    matches!(op, Op::Load { .. } | Op::Input { .. } | Op::Recall { .. })
}

/// Vectors do a simple instruction for many rows at once.
fn size(op: &Op, table: TableId) -> u64 {
    let is_costly = match *op {
        Op::Settle { purpose, formula, .. } => {
            formula.doubt == ValueId::TRUE || matches!(purpose, Purpose::Carry(_))
        }
        Op::Serve(_) | Op::Recount(_) | Op::Fold(_) | Op::Evaluate { .. } => true,
        _ => false,
    };
    match (table == TableId::TOP, is_costly) {
        (true, true) => 96,
        (true, false) => 16,
        (false, true) => 32,
        (false, false) => 1,
    }
}

impl Parts {
    pub fn new(model: &Compiled, roots: &Roots<'_>) -> Self {
        let (graph, functions) = (&model.graph, &roots.functions);
        let mut is_triggered = graph.actions.map(|_| false);
        for action in graph.triggers.iter().filter_map(|it| graph.nodes[it.target].action) {
            is_triggered[action] = true;
        }
        let running = actions::running(model, &is_triggered);
        let cells = Cells::new(model, roots, &running, &is_triggered);
        let is_run = functions_to_run(roots, &cells);

        let (first_function, first_action) = (cells.count(), cells.count() + functions.len());
        let count = first_action + graph.actions.len();
        let mut sets = Sets { model, leaders: (0..count as u32).collect(), homes: vec![None; count] };
        let mut reader = actions::Reader::new(model, &cells, first_action);
        running.iter().for_each(|&action| reader.join_action(&mut sets, action));

        let (mut first_values, mut fetchers, mut tasks) = (functions.map(|_| 0), Vec::new(), Vec::new());
        for (id, &(_, function)) in functions.entries().filter(|&(id, _)| is_run[id]) {
            first_values[id] = fetchers.len();
            fetchers.resize(fetchers.len() + function.values.len(), 0);
            let fetchers = &mut fetchers[first_values[id]..];
            // The item that each value joins its users to, plus 1.
            let mut owners = function.values.map(|_| 0);
            let is_recalled = id != roots.step && !roots.checks.contains(&id);
            for (inst, it) in function.insts.entries() {
                if only_fetches(&it.op) {
                    let owner = match it.op {
                        Op::Load { cell, .. } => cells.changing(it.table, cell),
                        Op::Recall { function, .. } => {
                            is_run[function].then(|| first_function + function.index())
                        }
                        _ => None,
                    };
                    function.accesses(&it.op, |value, _| {
                        (fetchers[value.index()], owners[value]) =
                            (inst.0 + 1, owner.map_or(0, |it| it as u32 + 1));
                    });
                    continue;
                }
                let (item, mut task) = (sets.add(), Task { function: id, inst, deepest: it.table, words: 0 });
                let mut is_bound = it.table != TableId::TOP || !it.op.is_pure();
                function.accesses(&it.op, |value, access| {
                    let table = function.table(value);
                    task.deepest = task.deepest.max(table);
                    task.words += function.words(value).count() as u32;
                    if function.is_variable(value) && access != Access::Read {
                        sets.place(item, table);
                    }
                    is_bound |= table > it.table;
                    if owners[value] == 0 && fetchers[value.index()] == 0 {
                        let Role::Variable(Some(cell)) = function.values[value].role else {
                            return owners[value] = item as u32 + 1;
                        };
                        owners[value] = cells.changing(table, cell).map_or(0, |it| it as u32 + 1);
                    }
                    owners[value].checked_sub(1).inspect(|&owner| sets.join(item, owner as usize));
                });
                if is_bound {
                    sets.place(item, it.table);
                }
                let stored = it.op.stored_cell().and_then(|cell| cells.changing(it.table, cell));
                stored.inspect(|&cell| sets.join(item, cell));
                if let Op::Evaluate { expr, .. } = it.op {
                    reader.join_expr(&mut sets, item, expr);
                }
                if is_recalled {
                    sets.join(item, first_function + id.index());
                }
                tasks.push(task);
            }
        }
        cells.join_columns(&mut sets);
        let lookout = reader.join_lookout(&mut sets);

        let mut naming = Naming { parts: vec![0; sets.leaders.len()], homes: IdVec::default(), sets };
        let tasks: Vec<_> =
            tasks.into_iter().zip(count..).map(|(task, item)| (naming.of(item), task)).collect();
        let actions: Vec<_> = running.iter().map(|&id| (naming.of(first_action + id.index()), id)).collect();
        let changing: Vec<_> = cells.all().map(|(item, cell)| (naming.of(item), cell)).collect();
        let delays: Vec<_> = cells.delays().map(|(item, delay)| (naming.of(item), delay)).collect();
        let lookout = lookout.map(|item| naming.of(item));
        let (parts, mut sizes) = (naming.homes.len(), graph.tables.map(|_| 0));
        for (_, task) in tasks.iter().filter(|it| it.1.function == roots.step) {
            sizes[task.deepest] += size(&functions[roots.step].1.insts[task.inst].op, task.deepest);
        }
        let in_every_step = graph.actions.iter().filter(|it| it.every == 1).map(|it| &graph.nodes[it.node]);
        for node in in_every_step.filter(|it| it.when == When::Auto) {
            sizes[node.table] += if node.table == TableId::TOP { 32 } else { 8 };
        }
        Self {
            reads_now: graph.exprs.all().contains(&Expr::Now) || graph.rules.iter().any(|rule| rule.draws),
            reads_activity: lookout.is_some()
                && graph.exprs.all().iter().any(|it| matches!(it, Expr::Active(_))),
            lookout,
            step: roots.step,
            sizes,
            tables: naming.homes.map(|home| home.unwrap_or(TableId::TOP)),
            tasks: Lists::new(parts, tasks),
            actions: Lists::new(
                parts,
                actions.into_iter().filter(|it| actions::is_asked(model, &is_triggered, it.1)),
            ),
            cells: Lists::new(parts, changing),
            delays: Lists::new(parts, delays),
            numbers: cells.numbers,
            is_triggered,
            first_values,
            fetchers,
        }
    }

    /// How many values the functions that the parts run have.
    pub fn value_count(&self) -> usize {
        self.fetchers.len()
    }

    /// The instruction that gives a value, if that is no task.
    pub fn fetcher(&self, function: FunctionId, value: ValueId) -> Option<InstId> {
        self.fetchers[self.first_values[function] + value.index()].checked_sub(1).map(InstId)
    }
}

/// Numbers the sets as parts.
struct Naming<'a> {
    sets: Sets<'a>,
    /// The part of each leader, plus 1.
    parts: Vec<u32>,
    homes: IdVec<PartId, Option<TableId>>,
}

impl Naming<'_> {
    fn of(&mut self, item: usize) -> PartId {
        let leader = self.sets.leader(item);
        if self.parts[leader] == 0 {
            self.parts[leader] = self.homes.push(None).0 + 1;
        }
        let part = PartId(self.parts[leader] - 1);
        if let Some(home) = self.sets.homes[item] {
            self.homes[part] =
                Some(if self.homes[part].is_none_or(|it| it == home) { home } else { TableId::TOP });
        }
        part
    }
}

/// The roots, and the functions that they recall if the results of those may change.
fn functions_to_run(roots: &Roots<'_>, cells: &Cells<'_>) -> IdVec<FunctionId, bool> {
    let mut may_change = roots.functions.map(|_| false);
    // A function that is recalled comes before all steps, and before those that recall it.
    for (id, &(job, function)) in roots.functions.entries().take(roots.step.index()) {
        may_change[id] = matches!(job, Job::Check { is_volatile: true, .. })
            || function.insts.iter().any(|inst| match inst.op {
                Op::Load { cell, .. } => cells.changing(inst.table, cell).is_some(),
                Op::Recall { function, .. } => may_change[function],
                _ => false,
            });
    }
    let mut is_run = roots.functions.map(|_| false);
    roots.checks.iter().chain([&roots.step]).for_each(|&root| is_run[root] = true);
    for (id, &(_, function)) in roots.functions.entries().rev() {
        let insts = if is_run[id] { &*function.insts } else { &[] };
        for inst in insts {
            if let Op::Recall { function, .. } = inst.op {
                is_run[function] = may_change[function];
            }
        }
    }
    is_run
}
