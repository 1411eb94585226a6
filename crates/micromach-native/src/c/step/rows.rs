//! A region of an instance table, as a loop over its rows.

use micromach::tooling::graph::TableId;
use micromach::tooling::ir::{Access, Home, MIN_VECTOR_ROWS, ValueId};

use super::{Writer, plan};
use crate::c::body::put;
use crate::c::number::WHOLE;

/// The variable of the row at hand in a table.
pub fn row(table: TableId) -> String {
    if table == TableId::TOP { "0".into() } else { format!("row{}", table.0) }
}

impl Writer<'_> {
    pub(super) fn region(&mut self, place: usize, uses: &[(ValueId, Access)]) {
        let (region, section) = (&self.ir.regions[place], &self.routine.sections[place]);
        let work = plan::work(self.ir, &region.insts, section);
        if work.is_empty()
            && section.stores.is_empty()
            && section.reports.is_empty()
            && section.acts.is_empty()
        {
            return;
        }
        let len = self.body.keep(WHOLE, format!("h->tables[{}].len", region.table.0));
        let guard = self.get(section.guard.unwrap_or(ValueId::TRUE));
        let mut start = "if";
        // The vector kernels take just the rows that they would for the interpreter, so that events keep their order.
        if !region.is_scalar {
            put!(self.body, "if ({len} >= {MIN_VECTOR_ROWS}) {{");
            self.ask("ASK_REGION", place, uses);
            start = "} else if";
        }
        put!(self.body, "{start} ({guard} != 0) {{");
        let (had_moment, outwards) = (self.has_moment, self.outwards(region.table));
        outwards.iter().for_each(|&table| self.point_to(table));
        self.table = region.table;
        put!(self.body, "for ({0} = 0; {0} < {len}; {0}++) {{", row(self.table));
        for pair in outwards.windows(2) {
            put!(self.body, "{} = {};", row(pair[1]), place_in(pair[0], "cells", "PARENT"));
        }
        for &(value, home) in &section.loads {
            self.set(value, read(self.ir.table(value), home));
        }
        work.into_iter().for_each(|inst| self.instruction(inst));
        self.reports(place);
        for &(value, home) in &section.stores {
            let is_outer = self.ir.is_variable(value) && self.routine.homes[value] == home;
            let table = if is_outer { self.ir.table(value) } else { self.table };
            put!(self.body, "{}", write(table, home, &self.get(value).to_string()));
        }
        self.body.line("}");
        self.body.line("}");
        (self.table, self.has_moment) = (TableId::TOP, had_moment);
    }

    /// A table and those around it, without the top level.
    fn outwards(&self, table: TableId) -> Vec<TableId> {
        let parent = |&table: &TableId| Some(self.model.graph.tables[table].parent);
        std::iter::successors(Some(table), parent).take_while(|&table| table != TableId::TOP).collect()
    }

    /// Its columns go into variables, which no store can be taken to change.
    fn point_to(&mut self, table: TableId) {
        self.body.declare(WHOLE, row(table));
        for (ty, field) in [
            ("int64_t *", "cells"),
            ("uint8_t *", "flags"),
            (WHOLE, "stride"),
            ("int64_t *", "words"),
            ("int8_t *", "truths"),
            (WHOLE, "scratch_stride"),
        ] {
            let name = self.body.declare(ty, format!("{field}{}", table.0));
            put!(self.body, "{name} = h->tables[{}].{field};", table.0);
        }
    }

    /// What draws know the row at hand of a table by.
    pub(super) fn identity(&self, table: TableId) -> String {
        let tables = self.outwards(table);
        tables.iter().rev().fold("0".into(), |outer, &table| match self.model.graph.tables[table].depth {
            1 => format!("(uint64_t){}", place_in(table, "cells", "SERIAL")),
            _ => format!("mix({outer}) + (uint64_t){}", place_in(table, "cells", "NUMBER")),
        })
    }
}

fn place_in(table: TableId, array: &str, column: impl std::fmt::Display) -> String {
    let stride = if matches!(array, "words" | "truths") { "scratch_stride" } else { "stride" };
    format!("{array}{0}[{column} * {stride}{0} + {1}]", table.0, row(table))
}

fn place(table: TableId, home: Home) -> String {
    match home {
        Home::Column(column) => place_in(table, "cells", column),
        Home::Flag(flag) => place_in(table, "flags", flag.column),
        Home::Words(column) => place_in(table, "words", column),
        Home::Truths(column) => place_in(table, "truths", column),
        Home::Register => unreachable!("a value that is used outside its region has a home"),
    }
}

fn read(table: TableId, home: Home) -> String {
    match home {
        Home::Flag(flag) => format!("differs({} & {}, 0)", place(table, home), flag.mask),
        _ => place(table, home),
    }
}

fn write(table: TableId, home: Home, value: &str) -> String {
    match home {
        Home::Flag(flag) => format!("set_flag(&{}, {}, {value});", place(table, home), flag.mask),
        Home::Truths(_) => format!("{} = (int8_t){value};", place(table, home)),
        _ => format!("{} = {value};", place(table, home)),
    }
}
