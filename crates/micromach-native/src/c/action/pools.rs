//! Finds the cell and the bounds of a pool that a command changes.

use std::collections::HashSet;

use micromach::tooling::graph::{Command, ExprId, Kind, NodeId, Path, Place, TableId};

use super::Writer;
use super::library::Wanted;
use crate::c::body::put;
use crate::c::number::{Number, WHOLE, Whole};

/// A plain pool or a choice, in one row.
pub struct Pool {
    /// If a choice picks it from a family, this is one member, and all are alike but for their columns and bounds.
    pub node: NodeId,
    pub row: Whole,
    pub min: Whole,
    /// The `max`, unless there is none or it is yet to be worked out.
    max: Option<Whole>,
    table: TableId,
    column: Whole,
    /// All that `column` may be.
    columns: Vec<u32>,
}

impl Pool {
    /// Whether the two may be one cell.
    pub fn may_be(&self, other: &Self) -> bool {
        let own: HashSet<_> = self.columns.iter().collect();
        self.table == other.table && other.columns.iter().any(|column| own.contains(column))
    }
}

impl Writer<'_> {
    pub(super) fn row_of(&mut self, place: Place) -> Whole {
        let graph = &self.model.graph;
        match (graph.nodes[place.node].table, graph.locals[place.within].table) {
            (TableId::TOP, _) | (_, None) => Whole::Known(0),
            (outer, Some(table)) => self.around(&self.row_named(place.within), table, outer),
        }
    }

    /// It refuses a member that the family lacks.
    pub(super) fn pool(&mut self, command: &Command, path: &Path) -> Option<Pool> {
        let (graph, layout, first) = (&self.model.graph, &self.model.layout, path.places().next()?);
        let max = |node: NodeId| graph.nodes[node].max.and_then(|max| graph.exprs.whole(max));
        let shape = |place: Place| {
            let node = &graph.nodes[place.node];
            let is_self = graph.tables[node.table].self_pool == Some(place.node);
            let is_plain = (node.is_plain_pool() || node.kind == Kind::Choice)
                && node.real_min.is_none_or(|min| min.sign().is_eq());
            is_plain.then_some((
                place.within,
                node.table,
                node.is_real(),
                is_self,
                node.max.is_some(),
                max(place.node).is_some(),
            ))
        };
        let (_, table, _, _, has_max, is_constant) = shape(first)?;
        let column = |node: NodeId| layout.nodes[node].amount as i64;
        let columns = path.places().map(|it| column(it.node) as u32).collect();
        let place = match path {
            Path::Fixed(_) => None,
            Path::Chosen { .. }
                if has_max != is_constant || path.places().any(|it| shape(it) != shape(first)) =>
            {
                return None;
            }
            Path::Chosen { index, members } => Some((self.cut(command, *index).0, members)),
        };
        if let Some((index, members)) = &place {
            self.refuse_if(format!("{index} < 0 || {index} >= {}", members.len()));
        }
        let mut field = |of: &dyn Fn(NodeId) -> i64, absent: i64| match &place {
            Some((index, members))
                if members.iter().any(|it| it.map_or(absent, |it| of(it.node)) != of(first.node)) =>
            {
                let array = self
                    .file
                    .array(WHOLE, members.iter().map(|it| Whole::Known(it.map_or(absent, |it| of(it.node)))));
                self.body.whole(format!("{array}[{index}]"))
            }
            _ => Whole::Known(of(first.node)),
        };
        let (column, min) = (field(&column, -1), field(&|node| graph.nodes[node].min, 0));
        let max = max(first.node).map(|own| field(&|node| max(node).unwrap_or(own), own));
        if let Whole::Named(_) = column {
            self.refuse_if(format!("{column} < 0"));
        }
        Some(Pool { node: first.node, row: self.row_of(first), min, max, table, column, columns })
    }

    /// A whole pool's `max` as it is now. `None` if that has no form here, and else whether it has one.
    pub(super) fn max(&mut self, pool: &Pool) -> Option<Option<Whole>> {
        let Some(expr) = self.model.graph.nodes[pool.node].max.filter(|_| pool.max.is_none()) else {
            return Some(pool.max.clone());
        };
        self.is_doubtful = false;
        let max = self.plain_formula(expr, &pool.row, Some(false)).filter(|_| !self.is_doubtful)?;
        let Number::Exact(above, below) = max else { return None };
        Some(Some(self.body.cut_fraction(above, &below)))
    }

    /// The whole part of an expression, and a number that is above 0 only if the expression is.
    pub(super) fn cut(&mut self, command: &Command, expr: ExprId) -> (Whole, Whole) {
        let Number::Exact(above, below) = self.formula(command, expr, Wanted::Cut) else {
            unreachable!("what is cut is exact")
        };
        (self.body.cut_fraction(above.clone(), &below), above)
    }

    /// A pool's amount, or the word that follows it.
    pub(super) fn word(&mut self, pool: &Pool, word: usize) -> Whole {
        self.note_read(
            pool.table,
            &pool.columns.iter().map(|column| column + word as u32).collect::<Vec<_>>(),
        );
        self.body.whole(format!("*cell(h, {}, {} + {word}, {})", pool.table.0, pool.column, pool.row))
    }

    /// The amount of a pool that must pay all of a rate, if a lull can keep a range for it.
    pub(super) fn amount_to_pay(&mut self, pool: &Pool, rate: Number) -> Option<Number> {
        let (&[column], Whole::Known(0)) = (&pool.columns[..], &pool.min) else { return None };
        self.read_to_compare(pool.table, column, &rate)
    }

    /// Gives a pool an amount, or the bits of one that has no scale in place of another such.
    pub(super) fn change(&mut self, pool: &Pool, value: &str, is_lowered: &str) {
        if let Some(trial) = &mut self.trial {
            return trial.changed.extend(pool.columns.iter().map(|&column| (pool.table, column)));
        }
        self.has_changed = true;
        self.body.give_up_if(format!(
            "change(h, cell(h, {}, {}, {}), {value})",
            pool.table.0, pool.column, pool.row
        ));
        if pool.columns.iter().any(|&column| self.survey.code.is_checked(pool.table, column)) {
            put!(self.body, "h->needs_library = 1;");
        }
        if pool.table != TableId::TOP && self.model.graph.tables[pool.table].self_pool == Some(pool.node) {
            self.body.give_up_if(format!(
                "({is_lowered}) != 0 && h->ask(h, ASK_LOWERED, {}, {}) != DONE",
                pool.table.0, pool.row
            ));
        }
    }
}
