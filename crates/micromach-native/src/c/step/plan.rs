//! Lists what a function does at the top level, and cuts that into parts.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use micromach::tooling::graph::{IdVec, TableId};
use micromach::tooling::ir::{
    Access, Cell, Function, InstId, Job, Op, Role, Routine, Section, Type, ValueId,
};

/// A part has about so many instructions.
const PART_SIZE: usize = 300;
/// What uses more values than this is left to the library.
const MAX_USES: usize = 96;

#[derive(Clone, Copy)]
pub enum Task {
    Load(ValueId, Cell),
    Store(ValueId, Cell),
    Instruction(InstId),
    /// These two have the place of a region.
    Region(usize),
    Reports(usize),
}

pub struct Statement {
    pub task: Task,
    /// The values of the top level that it uses.
    pub uses: Vec<(ValueId, Access)>,
    /// Whether it works on their variables, and not on their registers.
    pub is_native: bool,
    /// Those that it is the last in its part to write, and that a later part or the caller needs.
    pub kept: Vec<ValueId>,
    size: usize,
}

pub struct Plan {
    statements: Vec<Statement>,
    /// Where each part ends.
    ends: Vec<usize>,
    /// The words of exact numbers, and faults, are seldom read by any but the library.
    pub stays_in_register: IdVec<ValueId, bool>,
    /// The column of the top level whose amount each value is.
    pub columns: IdVec<ValueId, Option<u32>>,
    /// Whether each value is what a cell held, and so is no poison even if it looks like it.
    pub is_loaded: IdVec<ValueId, bool>,
}

impl Plan {
    pub fn new(routine: &Routine) -> Self {
        let ir = &routine.ir;
        let (mut stays_in_register, mut is_loaded) = (ir.values.map(|_| false), ir.values.map(|_| false));
        for value in ir.values.ids() {
            if ir.values[value].ty == Type::Number && !stays_in_register[value] {
                ir.words(value).for_each(|word| stays_in_register[word] = true);
            }
        }
        for inst in &ir.insts {
            match inst.op {
                Op::Load { out, .. } => is_loaded[out] = !ir.is_variable(out),
                Op::Settle { out, .. } if inst.table == TableId::TOP => stays_in_register[out.faults] = true,
                _ => {}
            }
        }
        let (statements, mut columns) = (statements(routine), ir.values.map(|_| None));
        for statement in &statements {
            if let Task::Load(value, Cell::Column(column)) = statement.task {
                let is_amount = is_loaded[value] || matches!(ir.values[value].role, Role::Variable(Some(_)));
                columns[value] = Some(column).filter(|_| is_amount);
            }
        }
        let mut plan = Self { statements, ends: Vec::new(), stays_in_register, columns, is_loaded };
        plan.cut(ir);
        plan
    }

    pub fn loaded_columns(&self) -> BTreeSet<u32> {
        self.columns.iter().flatten().copied().collect()
    }

    pub fn parts(&self) -> Vec<&[Statement]> {
        let starts = [0].into_iter().chain(self.ends.iter().copied());
        starts.zip(&self.ends).map(|(start, &end)| &self.statements[start..end]).collect()
    }

    fn cut(&mut self, ir: &Function) {
        let mut last_use = ir.values.map(|_| 0);
        for (place, statement) in self.statements.iter().enumerate() {
            statement.uses.iter().for_each(|&(value, _)| last_use[value] = place);
        }
        ir.results.iter().for_each(|&result| last_use[result] = usize::MAX);
        let (mut size, mut last_writes) = (0, BTreeMap::new());
        for place in 0..self.statements.len() {
            let statement = &self.statements[place];
            last_writes
                .extend(statement.uses.iter().filter(|it| it.1 != Access::Read).map(|it| (it.0, place)));
            size += statement.size;
            if size >= PART_SIZE || place + 1 == self.statements.len() {
                for (value, writer) in std::mem::take(&mut last_writes) {
                    self.statements[writer].kept.extend((last_use[value] > place).then_some(value));
                }
                self.ends.push(place + 1);
                size = 0;
            }
        }
    }
}

/// Cells are loaded where they are first needed and stored last, so a refused firing leaves them as they were.
fn statements(routine: &Routine) -> Vec<Statement> {
    let ir = &routine.ir;
    let top_ops = || ir.insts.iter().filter(|inst| inst.table == TableId::TOP).map(|inst| &inst.op);
    let entered: HashSet<_> = top_ops()
        .filter_map(|op| if let Op::Enter { unripe, .. } = op { Some(*unripe) } else { None })
        .collect();
    // Only a delay changes its cell before the end.
    let early = top_ops().filter_map(|op| match *op {
        Op::Load { out, cell } if entered.contains(&cell) => Some(Task::Load(out, cell)),
        _ => None,
    });
    let mut tasks: Vec<_> = early.collect();
    for (place, (region, section)) in ir.regions.iter().zip(&routine.sections).enumerate() {
        if region.table != TableId::TOP {
            tasks.push(Task::Region(place));
            continue;
        }
        let loads = |&inst: &InstId| match ir.insts[inst].op {
            Op::Load { out, cell } if !entered.contains(&cell) => Some(Task::Load(out, cell)),
            _ => None,
        };
        let is_deferred: HashSet<_> = section.reports.iter().chain(&section.acts).collect();
        let runs = |inst: &InstId| {
            (!is_deferred.contains(inst) && !is_cell_traffic(&ir.insts[*inst].op))
                .then_some(Task::Instruction(*inst))
        };
        tasks.extend(region.insts.iter().filter_map(|inst| loads(inst).or_else(|| runs(inst))));
        tasks.push(Task::Reports(place));
    }

    let (mut statements, mut stores) = (Vec::new(), Vec::new());
    let (mut is_loaded, mut is_written) = (HashSet::new(), HashSet::new());
    for statement in tasks.into_iter().map(|task| Statement::new(routine, task)) {
        for &(value, access) in &statement.uses {
            let Role::Variable(Some(cell)) = ir.values[value].role else { continue };
            if is_loaded.insert(value) {
                statements.push(Statement::new(routine, Task::Load(value, cell)));
            }
            if access != Access::Read && is_written.insert(value) {
                stores.push(Task::Store(value, cell));
            }
        }
        statements.push(statement);
    }
    for op in top_ops() {
        let Op::Store { cell, from } = *op else { continue };
        if let Role::Variable(Some(own)) = ir.values[from].role
            && is_loaded.insert(from)
        {
            statements.push(Statement::new(routine, Task::Load(from, own)));
        }
        stores.push(Task::Store(from, cell));
    }
    statements.extend(stores.into_iter().map(|task| Statement::new(routine, task)));
    statements
}

/// Whether all that it does is done before or after its region.
fn is_cell_traffic(op: &Op) -> bool {
    matches!(op, Op::Load { .. } | Op::Store { .. } | Op::Recall { .. })
}

/// The instructions of a region that run in each row, in their order.
pub fn work(ir: &Function, insts: &[InstId], section: &Section) -> Vec<InstId> {
    let is_deferred = |inst| section.reports.contains(inst) || section.acts.contains(inst);
    insts
        .iter()
        .filter(|&inst| !is_cell_traffic(&ir.insts[*inst].op) && !is_deferred(inst))
        .copied()
        .collect()
}

impl Statement {
    fn new(routine: &Routine, task: Task) -> Self {
        let ir = &routine.ir;
        let (mut uses, size, is_native) = match task {
            Task::Load(value, _) => (vec![(value, Access::Write)], 0, true),
            Task::Store(value, _) => (vec![(value, Access::Read)], 1, true),
            Task::Instruction(inst) => (uses(ir, [&inst]), 1, true),
            Task::Reports(place) => {
                let section = &routine.sections[place];
                (uses(ir, section.reports.iter().chain(&section.acts)), 0, false)
            }
            Task::Region(place) => {
                let insts = &ir.regions[place].insts;
                // A region without rows writes nothing. A firing takes only some rows, which the library finds.
                let kept =
                    |(value, access)| (value, if access == Access::Read { access } else { Access::Update });
                let is_native =
                    matches!(routine.job, Job::Step(_) | Job::Check { .. }) && insts.len() <= PART_SIZE;
                (
                    uses(ir, insts).into_iter().map(kept).collect(),
                    if is_native { insts.len() } else { 1 },
                    is_native,
                )
            }
        };
        uses.retain(|&(value, _)| ir.table(value) == TableId::TOP && ir.constant(value).is_none());
        Self { task, is_native: is_native && uses.len() <= MAX_USES, uses, kept: Vec::new(), size }
    }
}

/// Each value that some instructions use, once, with all that they do to it.
pub fn uses<'a>(ir: &Function, insts: impl IntoIterator<Item = &'a InstId>) -> Vec<(ValueId, Access)> {
    let mut uses = BTreeMap::new();
    for &inst in insts {
        ir.accesses(&ir.insts[inst].op, |value, access| {
            let known = uses.entry(value).or_insert(access);
            *known = if *known == access { access } else { Access::Update };
        });
    }
    uses.into_iter().collect()
}
