//! The turns of a loop, and folds over them.

use super::Expander;
use super::budget::Cost;
use super::matches::Matches;
use super::names::Meaning;
use super::terms::{Failure, Known, Need, Term, first_open};
use crate::diagnostic::flaw;
use crate::graph::Span;
use crate::number::Binary;
use crate::syntax::{Cell, Expression, Fold, Loop, MemberKind, Name, Op, Range, Statement};

/// What a loop's name stands for in one turn.
#[derive(Clone, Copy)]
pub(super) enum Step {
    Whole(i64),
    Row(Cell),
}

#[derive(Clone, Copy)]
pub(super) enum Steps {
    Wholes {
        first: i64,
        last: i64,
        /// The bounds read no turn of another loop, and no argument.
        is_fixed: bool,
    },
    Rows {
        table: u32,
        count: u32,
    },
    /// So many of the matching rows, from the `first`.
    Matches {
        table: u32,
        first: u32,
        count: u32,
    },
}

/// What a loop goes over.
pub(super) enum Domain {
    Steps(Steps),
    /// A path that is no table's, so it should be an instance pool's.
    Pool(Expression),
}

impl Steps {
    pub fn count(self) -> u64 {
        match self {
            Self::Wholes { first, last, .. } if last < first => 0,
            Self::Wholes { first, last, .. } => last.abs_diff(first).saturating_add(1),
            Self::Rows { count, .. } | Self::Matches { count, .. } => count.into(),
        }
    }

    fn get(self, place: u64, matches: &Matches) -> Step {
        match self {
            Self::Wholes { first, .. } => Step::Whole(first.wrapping_add_unsigned(place)),
            Self::Rows { table, .. } => Step::Row(Cell { table, row: place as u32, column: 0 }),
            Self::Matches { table, first, .. } => {
                Step::Row(Cell { table, row: matches.rows[first as usize + place as usize], column: 0 })
            }
        }
    }
}

impl Expander<'_, '_> {
    pub(super) fn put_step(&mut self, step: Step, span: Span) -> Term {
        self.budget.reads += 1;
        match step {
            Step::Whole(whole) => self.put_number(self.ops.len(), whole.into(), span),
            Step::Row(cell) => self.put(self.ops.len(), Op::Cell(cell), span, Known::Row(cell)),
        }
    }

    pub(super) fn domain(&mut self, each: &Loop) -> Result<Domain, Failure> {
        if self.notes.is_some() {
            return Ok(self.noted_domain(each));
        }
        let path = match each.range {
            Range::Between(first, last) => {
                let reads = self.budget.reads;
                let bounds = (self.bound(first), self.bound(last));
                let is_fixed = self.budget.reads == reads;
                return Ok(Domain::Steps(Steps::Wholes { first: bounds.0?, last: bounds.1?, is_fixed }));
            }
            Range::Over(path) => path,
        };
        let names = self.written.last_path(path).map_or(&[][..], |path| self.written.segments(path));
        match *names {
            [name] if self.written.subscripts(name).is_empty() => match self.meaning(name) {
                Meaning::Table(table) => Ok(Domain::Steps(match self.candidates(each, table) {
                    Some(run) => Steps::Matches { table, first: run.start, count: run.end - run.start },
                    None => Steps::Rows { table, count: self.tables[table].len() },
                })),
                Meaning::Unknown => Err(None),
                Meaning::Undeclared => Err(self.no_table(name, "table or instance pool")),
                _ => Ok(Domain::Pool(path)),
            },
            _ => Ok(Domain::Pool(path)),
        }
    }

    pub(super) fn no_table(&mut self, name: Name, what: &str) -> Failure {
        if self.written.doubts(name.symbol) {
            return None;
        }
        let word = self.written.word(name);
        let help =
            self.suggest_member(word, |kind| matches!(kind, MemberKind::Table(..) | MemberKind::Node(_)));
        let help = help.unwrap_or_else(|| format!("declare it: `table {word} = \"{word}.csv\"`").into());
        self.failure(flaw!(UnknownName, name.span, format!("there is no {what} called `{word}`"), help))
    }

    fn bound(&mut self, written: Expression) -> Result<i64, Failure> {
        let (whole, faults) = self.constant(written, Need::Number, "a loop's bounds must be constant")?.cut();
        match faults.is_empty() {
            true => Ok(whole),
            false => Err(self.failure(flaw!(OutOfRange, written.span, "this bound does not fit in 64 bits"))),
        }
    }

    pub(super) fn steps_of_statement(&mut self, each: &Loop) -> Result<Steps, Failure> {
        match self.domain(each)? {
            Domain::Steps(steps) => Ok(steps),
            Domain::Pool(path) => {
                let message = format!("`{}` is not a table", self.report.texts.slice(path.span));
                let help = "only an action, or `sum` and its kin, can go over instances";
                Err(self.failure(flaw!(WrongKind, path.span, message, help)))
            }
        }
    }

    /// Reports why a `for` statement has no more turns, and excuses what needs its statements.
    pub(super) fn give_up_loop(&mut self, statement: usize, failure: Failure) {
        self.report_now(failure);
        if self.tasks.is_provisional() || !self.tasks.failed_loops.insert(statement) {
            return;
        }
        for inner in &self.written.statements[statement..self.directory.bodies[&statement].end] {
            match inner {
                Statement::Member(member) => drop(self.tree.doubted.insert(member.name.symbol)),
                Statement::Edge(edge) => self.doubt_edge(edge),
                _ => {}
            }
        }
    }

    /// Calls `body` for each turn that the loop's condition lets through.
    pub(super) fn repeat(
        &mut self,
        each: &Loop,
        steps: Steps,
        body: &mut dyn FnMut(&mut Self, Step),
    ) -> Result<(), Failure> {
        match steps {
            Steps::Wholes { is_fixed: true, .. } | Steps::Rows { .. } => self.take_turns(each, steps, body),
            _ => self.perhaps(|this| this.take_turns(each, steps, body)),
        }
    }

    fn take_turns(
        &mut self,
        each: &Loop,
        steps: Steps,
        body: &mut dyn FnMut(&mut Self, Step),
    ) -> Result<(), Failure> {
        let count = steps.count();
        self.spend(Cost::terms(count), each.name.span).then_some(()).ok_or(None)?;
        let (bindings, sure) = (self.bindings.len(), self.budget.sure());
        let mut outcome = Ok(());
        for place in 0..count {
            let step = steps.get(place, &self.matches);
            self.bindings.push(each.name.symbol, Meaning::Step(step));
            match each
                .filter
                .map(|filter| self.constant(filter, Need::Truth, "a loop's condition must be constant"))
            {
                Some(Err(failure)) => outcome = outcome.and(Err(failure)),
                Some(Ok(truth)) if !truth.is_true() => {}
                Some(Ok(_)) => self.perhaps(|this| body(this, step)),
                None => body(self, step),
            }
            self.bindings.truncate(bindings);
            // The first turn tells what the others will cost at least.
            let foreseen = if place == 0 { count - 1 } else { 0 };
            self.affords_again(sure, foreseen, each.name.span).then_some(()).ok_or(None)?;
            // A provisional run goes on, to find all that it lacks.
            if outcome.is_err() && !self.tasks.is_provisional() {
                break;
            }
        }
        outcome
    }

    pub(super) fn fold(&mut self, fold: &Fold, span: Span) -> Result<Term, Failure> {
        let steps = match self.domain(&fold.each)? {
            Domain::Steps(steps) => steps,
            Domain::Pool(pool) => return self.fold_over_pool(fold, pool, span),
        };
        let (start, mut so_far) = (self.ops.len(), None::<Term>);
        self.repeat(&fold.each, steps, &mut |this, _| {
            let term = this.inner_term(fold.body, Need::Number);
            let Some(before) = so_far.replace(term) else { return };
            so_far = Some(match (before.known, term.known) {
                (Known::Number(left), Known::Number(right)) => {
                    this.put_number(start, left.binary(fold.op, right), span)
                }
                _ => {
                    this.ops.push((Op::Binary(fold.op), span));
                    let known = first_open(&[before, term]).unwrap_or(Known::Unknown);
                    Term { known, start, is_delicate: before.is_delicate || term.is_delicate }
                }
            });
        })?;
        Ok(so_far.unwrap_or_else(|| self.put_number(start, (fold.op == Binary::Multiply).into(), span)))
    }

    fn fold_over_pool(&mut self, fold: &Fold, pool: Expression, span: Span) -> Result<Term, Failure> {
        let (start, bindings) = (self.inner_term(pool, Need::Anything).start, self.bindings.len());
        let [(Op::Read(path), _)] = self.ops[start..] else {
            let flaw = || flaw!(WrongKind, pool.span, "this is neither a table nor one instance pool");
            return Err(self.take_back(start).or_else(|| self.failure(flaw())));
        };
        self.put(start, Op::FoldStart { length: 0 }, span, Known::Unknown);
        let name = self.bind_local(fold.each.name).symbol;
        self.ops.push((Op::Each { name, pool: path }, span));
        let filter = match fold.each.filter {
            Some(filter) => self.inner_term(filter, Need::Truth),
            None => self.put_number(self.ops.len(), 1.into(), span),
        };
        self.ops.push((Op::Filter, span));
        let body = self.inner_term(fold.body, Need::Number);
        self.bindings.truncate(bindings);
        self.ops[start].0 = Op::FoldStart { length: (self.ops.len() - start - 1) as u32 };
        self.ops.push((Op::Fold(fold.op), span));
        Ok(Term { known: Known::Varying(span), start, is_delicate: filter.is_delicate || body.is_delicate })
    }
}
