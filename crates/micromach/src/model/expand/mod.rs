//! Writes out loops, subscripts and calls, and puts in the cells and top-level constants that they read.
//!
//! This is done once for each definition, before its instances exist. What needs them, such as a `ref`
//! or a choice, is left to the builder. An error in an expression becomes an operand of it, so it counts
//! only if the builder comes to that expression.

mod budget;
mod calls;
mod commands;
mod directory;
mod loops;
mod matches;
mod names;
mod paths;
mod persona;
mod statements;
pub(crate) mod survey;
mod tasks;
mod terms;

use super::tables::Tables;
use crate::diagnostic::Report;
use crate::graph::Span;
use crate::hash::Map;
use crate::syntax::{MemberKind, Op, Statement, Tree};
use budget::Budget;
use directory::{Directory, Owner};
use matches::Matches;
use names::Bindings;
use tasks::{Tasks, TurnId};

/// The table that each `table` statement in force has read.
type TableIds = Map<usize, u32>;

struct Expander<'t, 'r> {
    written: &'t Tree,
    directory: &'t Directory,
    tables: &'t Tables,
    table_ids: &'t TableIds,
    report: &'t mut Report<'r>,
    tree: Tree,
    /// The operations of the expressions that are under way.
    ops: Vec<(Op, Span)>,
    here: Context,
    bindings: Bindings,
    /// The instance that holds the node of the persona's rule at hand.
    holder: Option<persona::Holder>,
    tasks: Tasks,
    budget: Budget,
    matches: Matches,
    /// The functions that are being written out, outermost first.
    calls: Vec<(usize, Span)>,
    /// How many blocks, subscripts, folds and calls are under way.
    depth: usize,
    /// In a [`survey`], it notes the names that it meets, and works nothing out.
    notes: Option<&'t mut survey::Notes>,
}

/// Where an expression stands.
#[derive(Clone, Copy, Default)]
struct Context {
    /// Whose names it sees.
    owner: Owner,
    /// It is the body of a top-level function that a definition calls.
    is_lent: bool,
    /// The turn of the innermost `for` statement around it.
    turn: Option<TurnId>,
    /// The first of the bindings that it sees.
    first_binding: usize,
    in_action: bool,
}

/// Gives nothing if a file cannot be read or a limit is passed.
pub(super) fn expand(written: &Tree, report: &mut Report<'_>) -> Option<(Tree, Tables)> {
    let directory = Directory::of(written);
    let (tables, table_ids, is_complete) = read_tables(written, &directory, report);
    if written.is_incomplete || !is_complete {
        return None;
    }
    let mut expander = Expander::new(written, &directory, &tables, &table_ids, report);
    expander.statements();
    expander.persona();
    let tree = (!expander.budget.is_spent).then_some(expander.tree)?;
    Some((tree, tables))
}

/// Reads the table of each `table` statement in force, and tells whether all could be read.
fn read_tables(written: &Tree, directory: &Directory, report: &mut Report<'_>) -> (Tables, TableIds, bool) {
    let (mut tables, mut table_ids, mut is_complete) = (Tables::default(), Map::default(), true);
    for (index, statement) in written.statements.iter().enumerate() {
        if let Statement::Member(member) = statement
            && let MemberKind::Table(file, span) = &member.kind
            && directory.entries(Owner::TOP, member.name.symbol).last() == Some(&index)
        {
            let table = tables.read(written.word(member.name), file, *span, report);
            is_complete &= table.is_some();
            table_ids.extend(table.map(|table| (index, table)));
        }
    }
    (tables, table_ids, is_complete)
}

impl<'t, 'r> Expander<'t, 'r> {
    fn new(
        written: &'t Tree,
        directory: &'t Directory,
        tables: &'t Tables,
        table_ids: &'t TableIds,
        report: &'t mut Report<'r>,
    ) -> Self {
        Self {
            written,
            directory,
            tables,
            table_ids,
            report,
            tree: written.sequel(),
            ops: Vec::new(),
            here: Context::default(),
            bindings: Bindings::default(),
            holder: None,
            tasks: Tasks::default(),
            budget: Budget::default(),
            matches: Matches::default(),
            calls: Vec::new(),
            depth: 0,
            notes: None,
        }
    }
}
