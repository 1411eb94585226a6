//! Operands that an index chooses among: the members of a family, and the items of a list.

use smallvec::{SmallVec, smallvec};

use super::builder::Builder;
use super::lower::{Lowering, Term};
use super::measure::{ITEM, MAX_BULK};
use super::paths::{Reached, Usage, Walk};
use super::tables::Datum;
use super::words::Reading;
use crate::diagnostic::report;
use crate::graph::{Expr, ExprId, Lookup, Span};
use crate::number::{Binary, Unary, Value};
use crate::syntax::{Path, Symbol};

/// Where a path leads: to one end, or to the one that an index gives. An end is `None` if the family lacks it.
pub(super) struct Targets<T> {
    pub index: Option<ExprId>,
    pub ends: SmallVec<[Option<T>; 1]>,
}

impl<T: Copy> Targets<T> {
    pub fn one(end: T) -> Self {
        Self { index: None, ends: smallvec![Some(end)] }
    }

    pub fn try_map<U>(&self, mut convert: impl FnMut(T) -> Option<U>) -> Option<Targets<U>> {
        let ends = self.ends.iter().map(|end| end.map_or(Some(None), |end| convert(end).map(Some)));
        Some(Targets { index: self.index, ends: ends.collect::<Option<_>>()? })
    }
}

impl<'b> Builder<'b, '_> {
    /// Counts what only the builder writes out, and tells whether that is within the limit.
    pub(super) fn affords(&mut self, members: usize, span: Span) -> bool {
        self.members_written = self.members_written.saturating_add(members as u64);
        if self.members_written > MAX_BULK / ITEM {
            let message = "with the families that it resets or chooses among written out, the model passes the limit of 48,000,000 terms";
            report!(self.report, SizeLimit, *self.overflow.get_or_insert(span), message);
        }
        self.overflow.is_none()
    }

    /// Follows a path, and takes the subscripts that are left to choices off the stack.
    pub(super) fn targets(
        &mut self,
        path: Path,
        usage: Usage,
        state: &mut Lowering<'_>,
    ) -> Option<Targets<Walk<'b>>> {
        let count = self.tree.segments(path).iter().filter(|name| name.symbol == Symbol::CHOSEN).count();
        let subscripts: SmallVec<[_; 1]> = state.operands.drain(state.operands.len() - count..).collect();
        let mut targets = Targets::one(self.walk(state.site.scope, path, usage)?);
        for (term, span) in subscripts {
            let (place, parts) = self.alternatives(term, span)?;
            self.affords(targets.ends.len().saturating_mul(parts.len()), span).then_some(())?;
            let mut ends = SmallVec::new();
            for (end, &part) in targets.ends.iter().flat_map(|&end| parts.iter().map(move |part| (end, part)))
            {
                ends.push(end.map_or(Some(None), |end| self.choose(end, part))?);
            }
            let index = match (targets.index, place) {
                (Some(outer), Some(place)) => {
                    let size = self.graph.exprs.push(Expr::Whole(parts.len() as i64));
                    let first = self.graph.exprs.push(Expr::Binary(Binary::Multiply, outer, size));
                    Some(self.graph.exprs.push(Expr::Binary(Binary::Add, first, place)))
                }
                (outer, place) => outer.or(place),
            };
            targets = Targets { index, ends };
        }
        if targets.index.is_none() && targets.ends[0].is_none() {
            let span = self.tree.span(path);
            report!(
                self.report,
                UnknownName,
                span,
                format!("the family has no member `{}`", self.written(span))
            );
            return None;
        }
        Some(targets)
    }

    /// The subscripts that an operand may be, and which of them it is unless there is just one.
    fn alternatives(&mut self, term: Term, span: Span) -> Option<(Option<ExprId>, Vec<Option<Symbol>>)> {
        let datum = match term {
            Term::Unknown => return None,
            Term::Chosen(key, series) => {
                let (place, parts) = (self.look_up(key, series, Reading::Place), self.subscripts_of(series));
                let (place, mut parts) = (self.accept(place)?, self.accept(parts)?);
                // A table without rows gives an undefined place, which counts as 0.
                parts.resize(parts.len().max(1), None);
                return Some((Some(place), parts));
            }
            Term::Cell(cell) | Term::Row(cell) => self.accept(self.outline.tables.datum(cell))?,
            Term::Number(id) => self.graph.exprs.constant(id).map_or(Datum::Empty, Datum::Number),
            Term::Word(_) | Term::Instance(..) => Datum::Empty,
        };
        let Some(text) = datum.subscript() else {
            let message = "a subscript must be a constant, a choice, or a cell in a choice's row";
            let help = "for a number that changes, go over the family: `for i in 1..9 { if n == i { … } }`";
            report!(self.report, BadSubscript, span, message, help);
            return None;
        };
        Some((None, vec![self.tree.words.find(&text)]))
    }

    /// What `read` gives for the end that the index chooses. A missing one refuses the command.
    pub(super) fn read_chosen(
        &mut self,
        targets: &Targets<Reached>,
        state: &mut Lowering<'_>,
        mut read: impl FnMut(&mut Self, Reached, &mut Lowering<'_>) -> Option<Term>,
    ) -> Option<Term> {
        let terms = targets.try_map(|end| read(self, end, state))?.ends;
        let Some(index) = targets.index else { return *terms.first()? };
        // A guard stands before the command, so it cannot see a fold's row or an argument, nor draw again.
        if state.is_outermost() && !state.draws && terms.iter().any(Option::is_none) {
            let guard = self.lookup_of(terms.iter().map(|term| term.is_some().into()).collect(), index);
            self.guards.push(guard);
        }
        let series_of = |term: &Term| if let Term::Chosen(_, series) = *term { Some(series) } else { None };
        let first = terms.iter().flatten().next().and_then(series_of);
        let shared = first.filter(|_| terms.iter().flatten().all(|term| series_of(term) == first));
        let (missing, mut values) = (self.graph.exprs.push_constant(Value::undefined()), Vec::new());
        for (term, end) in terms.into_iter().zip(&targets.ends) {
            values.push(match term.zip(*end) {
                Some((Term::Chosen(key, _), _)) if shared.is_some() => key,
                Some((term, end)) => self.number(term, end.span)?,
                None => missing,
            });
        }
        let value = self.select(index, &values, |_, _, tree| tree);
        Some(shared.map_or(Term::Number(value), |series| Term::Chosen(value, series)))
    }

    /// `[items][index]`.
    pub(super) fn list(&mut self, items: &[ExprId], index: ExprId) -> ExprId {
        if let Some(values) = items.iter().map(|&item| self.graph.exprs.constant(item)).collect() {
            return self.lookup_of(values, index);
        }
        // A comparison takes an inexact number for the whole one that it is close to, as a lookup does.
        self.select(index, items, |builder, index, tree| {
            let is_below = builder.graph.exprs.push(Expr::Binary(Binary::Less, index, builder.zero));
            let undefined = builder.graph.exprs.push_constant(Value::undefined());
            builder.graph.exprs.push(Expr::If(is_below, undefined, tree))
        })
    }

    pub(super) fn lookup_of(&mut self, values: Box<[Value]>, index: ExprId) -> ExprId {
        let lookup = Lookup { keys: (0..values.len() as i64).collect(), values };
        match self.graph.exprs.constant(index) {
            Some(index) => self.graph.exprs.push_constant(lookup.get(index)),
            None => {
                let lookup = self.graph.exprs.lookups.push(lookup);
                self.graph.exprs.push(Expr::Lookup(lookup, index))
            }
        }
    }

    /// A balanced tree of `if`s that evaluates the index once, and only the value at it.
    fn select(
        &mut self,
        index: ExprId,
        values: &[ExprId],
        finish: fn(&mut Self, ExprId, ExprId) -> ExprId,
    ) -> ExprId {
        let constant = self.graph.exprs.constant(index).filter(|index| index.faults.is_empty());
        if let Some(place @ 0..) = constant.map(|index| index.unary(Unary::Floor).cut_wide()) {
            return values[place.min(values.len() as i128 - 1) as usize];
        }
        // One value needs no test, but its index is still evaluated, as it may be undefined.
        let (leaf, binding) =
            if values.len() == 1 { self.fresh_local("index") } else { self.share(index, false, "index") };
        let tree = self.branches(leaf, values, 0);
        let body = finish(self, leaf, tree);
        binding.map_or(body, |local| self.graph.exprs.push(Expr::Bind(local, index, body)))
    }

    fn branches(&mut self, index: ExprId, values: &[ExprId], first: usize) -> ExprId {
        let (low, high) = match values {
            [value] => return *value,
            _ => values.split_at(values.len() / 2),
        };
        let middle = self.graph.exprs.push(Expr::Whole((first + low.len()) as i64));
        let is_low = self.graph.exprs.push(Expr::Binary(Binary::Less, index, middle));
        let (low, high) = (self.branches(index, low, first), self.branches(index, high, first + low.len()));
        self.graph.exprs.push(Expr::If(is_low, low, high))
    }
}
