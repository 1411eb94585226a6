//! Loops over the instances of a pool.

use micromach::tooling::graph::{Command, ExprId, LocalId, Place, TableId};
use micromach::tooling::number::Binary;

use super::Writer;
use super::library::Wanted;
use crate::c::body::put;
use crate::c::number::Whole;

impl Writer<'_> {
    /// Opens a loop in which `local` names each instance for which the filter is true.
    pub(super) fn open_filtered_loop(
        &mut self,
        command: &Command,
        local: LocalId,
        pool: Place,
        filter: ExprId,
    ) -> Whole {
        let (node, row) = (&self.model.graph.nodes[pool.node], self.row_of(pool));
        let table = node.instances.expect("it is an instance pool");
        let members = self.members(table, &row);
        self.body.line("for (;;) {");
        self.pass_over(&members, local, filter);
        let member = self.next_member(table, &members);
        self.locals.insert(local, member.clone().into());
        put!(self.body, "if (!({})) continue;", self.formula(command, filter, Wanted::Truth).truth());
        member
    }

    /// Passes over the rows in which a filter is plainly false. This loop calls nothing, so it keeps its pointers at hand.
    fn pass_over(&mut self, members: &str, local: LocalId, filter: ExprId) {
        let (mark, stop) = (self.body.mark(), self.body.label());
        let rare = std::mem::replace(&mut self.body.rare, stop);
        put!(self.body, "for (; {members}.next < {members}.end; {members}.next++) {{");
        self.locals.insert(local, Whole::Named(format!("{members}.next")).into());
        match self.plain_formula(filter, &self.row(), None) {
            Some(test) => {
                put!(self.body, "if ({}) break;", test.truth());
                self.body.line("}");
                self.body.place(stop);
            }
            None => drop(self.body.cut(mark)),
        }
        self.body.rare = rare;
    }

    /// Opens a loop for each pool on the way from a row to the instances of `table`. Gives their number, and the last one's row.
    pub(super) fn open_loops(&mut self, outer: TableId, row: &Whole, table: TableId) -> (usize, Whole) {
        if table == outer {
            return (0, row.clone());
        }
        let (loops, row) = self.open_loops(outer, row, self.model.graph.tables[table].parent);
        let members = self.members(table, &row);
        self.body.line("for (;;) {");
        (loops + 1, self.next_member(table, &members))
    }

    /// A variable with the rows of the pool in a row of the table around.
    fn members(&mut self, table: TableId, outer: &Whole) -> String {
        let inner = &self.model.graph.tables[table];
        let rows = match inner.pool.filter(|_| inner.depth > 1) {
            Some(pool) => {
                let count = format!(
                    "*cell(h, {}, {}, {outer})",
                    inner.parent.0, self.model.layout.nodes[pool].amount
                );
                format!("rows_inside(h->tables + {}, {outer}, {count})", table.0)
            }
            None => format!("all_rows(h->tables + {})", table.0),
        };
        self.body.keep("Members", rows)
    }

    /// It leaves the loop if there is none.
    fn next_member(&mut self, table: TableId, members: &str) -> Whole {
        let churns = u8::from(self.model.agenda.churns[table]);
        let member = self.body.whole(format!("next_member(h->tables + {}, &{members}, {churns})", table.0));
        put!(self.body, "if ({member} < 0) break;");
        member
    }

    /// The row that is picked, or -1.
    pub(super) fn pick(
        &mut self,
        command: &Command,
        local: LocalId,
        pool: Place,
        filter: ExprId,
        by: Option<ExprId>,
    ) -> Option<Whole> {
        let picked = self.body.whole(-1);
        let member = self.open_filtered_loop(command, local, pool, filter);
        if let Some(by) = by {
            self.is_doubtful = false;
            let rank = self.plain_formula(by, &self.row(), None).filter(|_| !self.is_doubtful)?;
            let least = self.body.variables_for(&rank, true);
            put!(self.body, "if ({picked} >= 0) {{");
            put!(
                self.body,
                "if (!({})) continue;",
                self.body.binary(Binary::Less, rank.clone(), least.clone())?.truth()
            );
            self.body.line("}");
            self.body.assign(&least, &rank);
        }
        put!(self.body, "{picked} = {member};");
        if by.is_none() {
            self.body.line("break;");
        }
        self.body.line("}");
        Some(picked)
    }
}
