//! Lists what a function does at the top level, and cuts that into parts.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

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
            for &(value, _) in &statement.uses {
                let loaded = if let Task::Load(_, cell) = statement.task { Some(cell) } else { None };
                if let Some(Cell::Column(column)) = loaded.filter(|_| is_loaded[value]).or(cell_of(ir, value))
                {
                    columns[value] = Some(column);
                }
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
                    self.statements[writer]
                        .kept
                        .extend((last_use[value] > place && cell_of(ir, value).is_none()).then_some(value));
                }
                self.ends.push(place + 1);
                size = 0;
            }
        }
    }
}

/// A variable that has a cell is changed in that, so a load of the cell comes before the first change at the latest.
fn statements(routine: &Routine) -> Vec<Statement> {
    let (ir, mut tasks) = (&routine.ir, Vec::new());
    for (place, (region, section)) in ir.regions.iter().zip(&routine.sections).enumerate() {
        if region.table != TableId::TOP {
            tasks.push(Task::Region(place));
            continue;
        }
        let is_deferred: HashSet<_> = section.reports.iter().chain(&section.acts).collect();
        tasks.extend(region.insts.iter().filter_map(|inst| match ir.insts[*inst].op {
            Op::Load { out, cell } => Some(Task::Load(out, cell)),
            ref op if is_cell_traffic(op) || is_deferred.contains(inst) => None,
            _ => Some(Task::Instruction(*inst)),
        }));
        tasks.push(Task::Reports(place));
    }
    let mut waiting = HashMap::<_, Vec<_>>::new();
    for inst in ir.insts.iter().filter(|inst| inst.table == TableId::TOP) {
        match inst.op {
            Op::Load { out, cell } => waiting.entry(cell).or_default().push(out),
            Op::Store { cell, from } => tasks.push(Task::Store(from, cell)),
            _ => {}
        }
    }

    let mut statements = Vec::new();
    for statement in tasks.into_iter().map(|task| Statement::new(routine, task)) {
        let changed =
            statement.uses.iter().filter(|it| it.1 != Access::Read).filter_map(|it| cell_of(ir, it.0));
        let own = match statement.task {
            Task::Load(_, cell) => Some(cell),
            Task::Instruction(inst) => ir.insts[inst].op.stored_cell(),
            _ => None,
        };
        for cell in changed.chain(own) {
            let loads = waiting.remove(&cell).into_iter().flatten();
            statements.extend(loads.map(|out| Statement::new(routine, Task::Load(out, cell))));
        }
        statements.extend(Some(statement).filter(|it| !matches!(it.task, Task::Load(..))));
    }
    statements
}

/// The cell of a variable of the top level that has one.
pub fn cell_of(ir: &Function, value: ValueId) -> Option<Cell> {
    match ir.values[value].role {
        Role::Variable(cell) if ir.table(value) == TableId::TOP => cell,
        _ => None,
    }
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
