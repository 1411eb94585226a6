//! Writes out an expression, and follows which of its parts are known already.

use smallvec::SmallVec;

use super::Expander;
use super::budget::Cost;
use crate::diagnostic::{Flaw, flaw};
use crate::graph::Span;
use crate::model::tables::Datum;
use crate::model::words::not_a_row;
use crate::number::{Binary, Unary, Value};
use crate::syntax::{Cell, Expression, MAX_NESTING, Op, Symbol};

#[derive(Clone, Copy)]
pub(super) enum Known {
    Number(Value),
    Word(Symbol),
    Cell(Cell),
    /// By its first cell.
    Row(Cell),
    /// With the first operand that is not constant.
    Varying(Span),
    /// It is not known yet, or has an error.
    Unknown,
}

/// An operand that has been written out. A word, cell or row is one operation.
#[derive(Clone, Copy)]
pub(super) struct Term {
    pub known: Known,
    /// Its first operation.
    pub start: usize,
    /// It has an error or a subscript, and so is dropped if a constant shows that it is not needed.
    pub is_delicate: bool,
}

/// What [`Op::Flaw`] holds.
pub(super) type Failure = Option<u32>;

/// What an expression must give.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Need {
    Number,
    Truth,
    Anything,
}

/// On the heap, as there is one for each level of recursion.
pub(super) type Stack = Vec<Term>;

impl Expander<'_, '_> {
    pub(super) fn expression(&mut self, written: Expression, need: Need) -> Expression {
        if self.notes.is_none() && self.is_plain(written) {
            return written;
        }
        let term = self.term(written, need);
        self.finish(term, written.span)
    }

    pub(super) fn finish(&mut self, term: Term, span: Span) -> Expression {
        self.tree.add_expression(self.ops.drain(term.start..), span)
    }

    /// Whether there is nothing to write out in it.
    fn is_plain(&mut self, written: Expression) -> bool {
        self.written.ops(written).iter().all(|&(op, _)| match op {
            Op::Read(path) | Op::Active(path) => self.is_plain_path(path),
            _ => !matches!(op, Op::Call { .. } | Op::Loop(_) | Op::Word(_)),
        })
    }

    pub(super) fn value_of(&mut self, written: Expression) -> Known {
        let term = self.term(written, Need::Number);
        self.ops.truncate(term.start);
        term.known
    }

    /// The value of an expression that must be constant, because of `rule`.
    pub(super) fn constant(&mut self, written: Expression, need: Need, rule: &str) -> Result<Value, Failure> {
        let term = self.inner_term(written, need);
        match term.known {
            Known::Number(value) if value.faults.is_empty() => {
                self.ops.truncate(term.start);
                Ok(value)
            }
            Known::Number(_) => {
                self.ops.truncate(term.start);
                Err(self.failure(flaw!(
                    OutOfRange,
                    written.span,
                    "this has an undefined part, such as a division by zero"
                )))
            }
            _ => Err(self.not_constant(term, rule)),
        }
    }

    /// Takes back a term that is not known, and tells why it is not.
    pub(super) fn not_constant(&mut self, term: Term, rule: &str) -> Failure {
        let Known::Varying(span) = term.known else { return self.take_back(term.start) };
        let flaw = self.undeclared_name(term).unwrap_or_else(|| {
            let message = format!("{rule}, but `{}` is not", self.report.texts.slice(span));
            flaw!(NotConstant, span, message, "use numbers, cells, and `let`s that read no node and no `ref`")
        });
        self.ops.truncate(term.start);
        self.failure(flaw)
    }

    /// Drops the operations from `start` on, and gives their first error.
    pub(super) fn take_back(&mut self, start: usize) -> Failure {
        self.ops.drain(start..).find_map(|(op, _)| if let Op::Flaw(failure) = op { failure } else { None })
    }

    pub(super) fn failure(&mut self, flaw: Flaw) -> Failure {
        self.budget.spent.terms = self.budget.spent.terms.saturating_add(8);
        self.budget.unsure = self.budget.unsure.saturating_add(8);
        self.tree.flaws.push(flaw);
        Some(self.tree.flaws.len() as u32 - 1)
    }

    /// Reports an error that cannot wait for the builder.
    pub(super) fn report_now(&mut self, failure: Failure) {
        if let Some(flaw) = failure.filter(|_| !self.tasks.is_provisional()) {
            self.report.add(&self.tree.flaws[flaw as usize]);
        }
    }

    /// Puts one operation in the place of those from `start` on.
    pub(super) fn put(&mut self, start: usize, op: Op, span: Span, known: Known) -> Term {
        self.ops.truncate(start);
        self.ops.push((op, span));
        Term { known, start, is_delicate: matches!(known, Known::Unknown) }
    }

    pub(super) fn put_number(&mut self, start: usize, value: Value, span: Span) -> Term {
        let op = self.tree.literal(value);
        self.put(start, op, span, Known::Number(value))
    }

    pub(super) fn put_failure(&mut self, start: usize, failure: Failure, span: Span) -> Term {
        self.put(start, Op::Flaw(failure), span, Known::Unknown)
    }

    /// Writes out an expression within another.
    pub(super) fn inner_term(&mut self, written: Expression, need: Need) -> Term {
        if self.depth >= MAX_NESTING {
            return self.too_deep(written.span);
        }
        self.depth += 1;
        let term = self.term(written, need);
        self.depth -= 1;
        term
    }

    fn too_deep(&mut self, span: Span) -> Term {
        let message = format!(
            "blocks, calls, folds and subscripts are nested more than the limit of {MAX_NESTING} levels"
        );
        let outermost = self.calls.first().map_or(span, |&(_, call)| call);
        let failure = self.failure(flaw!(NestingLimit, outermost, message));
        self.put_failure(self.ops.len(), failure, span)
    }

    pub(super) fn term(&mut self, written: Expression, need: Need) -> Term {
        if self.notes.is_some() {
            return self.noted_term(written);
        }
        let (ops, mut stack) = (self.written.ops(written), Stack::new());
        if !self.spend(Cost::terms(ops.len() as u64), written.span) {
            return self.put_failure(self.ops.len(), None, written.span);
        }
        for &(op, span) in ops {
            let start = self.ops.len();
            let term = match op {
                Op::FoldStart { .. } => continue,
                Op::Read(path) => self.read(path),
                Op::Active(path) => self.active(path, span),
                Op::Loop(fold) => self.fold(&self.written.folds[fold as usize], span),
                Op::Call { name, arguments } => self.call(name, arguments as usize, span, &mut stack),
                _ => Ok(self.operation(op, span, &mut stack)),
            };
            stack.push(term.unwrap_or_else(|failure| self.put_failure(start, failure, span)));
        }
        self.convert(stack[0], need)
    }

    /// Makes a word, cell or row a number.
    pub(super) fn convert(&mut self, term: Term, need: Need) -> Term {
        let value = match (term.known, need) {
            (Known::Cell(cell) | Known::Row(cell), Need::Number) => self.tables.number(cell),
            (Known::Cell(cell) | Known::Row(cell), Need::Truth) => self.tables.truth(cell, self.report),
            (Known::Word(_), Need::Number | Need::Truth) => {
                Err(flaw!(WrongValue, self.ops[term.start].1, "a number is needed here, but this is a word"))
            }
            _ => return term,
        };
        let (op, known) = match value {
            Ok(value) => (self.tree.literal(value), Known::Number(value)),
            Err(flaw) => (Op::Flaw(self.failure(flaw)), Known::Unknown),
        };
        self.ops[term.start].0 = op;
        Term { known, is_delicate: matches!(known, Known::Unknown), ..term }
    }

    /// An operation of the language's own, on the last terms of the stack.
    pub(super) fn operation(&mut self, op: Op, span: Span, stack: &mut Stack) -> Term {
        let mut operands: SmallVec<[Term; 3]> = stack.drain(stack.len() - operand_count(op)..).collect();
        let start = operands.first().map_or(self.ops.len(), |first| first.start);
        if let Some(term) = self.operation_on_words(op, span, &operands) {
            return term;
        }
        let may_be_choice =
            operands.iter().any(|operand| matches!(operand.known, Known::Varying(_) | Known::Unknown));
        for (place, operand) in operands.iter_mut().enumerate() {
            *operand = self.convert(
                *operand,
                match op {
                    Op::And | Op::Or | Op::Unary(Unary::Not) => Need::Truth,
                    Op::If if place == 0 => Need::Truth,
                    Op::Binary(Binary::Equal | Binary::NotEqual) if may_be_choice => Need::Anything,
                    _ => Need::Number,
                },
            );
        }
        if let Some(term) = self.short_circuit(op, span, &operands) {
            return term;
        }
        if let Op::Fold(_) = op {
            self.ops.insert(start, (Op::FoldStart { length: (self.ops.len() - start) as u32 }, span));
        }
        self.ops.push((op, span));
        Term {
            known: self.result(op, span, &operands),
            start,
            is_delicate: operands.iter().any(|it| it.is_delicate),
        }
    }

    /// `index`, `==` and `!=`, if their operands are known and they do not just work on numbers.
    fn operation_on_words(&mut self, op: Op, span: Span, operands: &[Term]) -> Option<Term> {
        let datum = |term: &Term| match term.known {
            Known::Number(value) => Some(Ok(Datum::Number(value))),
            Known::Word(word) => Some(Ok(Datum::of_string(self.tree.words.text(word)))),
            Known::Cell(cell) | Known::Row(cell) => Some(self.tables.datum(cell)),
            _ => None,
        };
        let value = match (op, operands) {
            (Op::Index, [Term { known: Known::Row(cell), .. }]) => Ok(i64::from(cell.row).into()),
            (Op::Index, [Term { known: Known::Cell(_) | Known::Word(_), .. }]) => Err(not_a_row(span)),
            (Op::Binary(op @ (Binary::Equal | Binary::NotEqual)), [left, right]) => {
                match (datum(left)?, datum(right)?) {
                    (Err(flaw), _) | (_, Err(flaw)) => Err(flaw),
                    (Ok(first), Ok(second)) => {
                        let has_number = operands.iter().any(|term| matches!(term.known, Known::Number(_)));
                        let has_empty = matches!(first, Datum::Empty) || matches!(second, Datum::Empty);
                        (!has_number || has_empty)
                            .then(|| Ok((first.equals(second) == (op == Binary::Equal)).into()))?
                    }
                }
            }
            _ => return None,
        };
        Some(match value.map_err(|flaw| self.failure(flaw)) {
            Ok(value) => self.put_number(operands[0].start, value, span),
            Err(failure) => self.put_failure(operands[0].start, failure, span),
        })
    }

    fn short_circuit(&mut self, op: Op, span: Span, operands: &[Term]) -> Option<Term> {
        let &Term { known: Known::Number(test), start, .. } = operands.first()? else { return None };
        match op {
            _ if !test.faults.is_empty() => None,
            Op::And | Op::Or if operands[1].is_delicate && test.is_true() == matches!(op, Op::Or) => {
                Some(self.put_number(start, test.truth(), span))
            }
            Op::If if operands[1 + usize::from(test.is_true())].is_delicate => {
                let kept = operands[2 - usize::from(test.is_true())];
                if test.is_true() {
                    self.ops.truncate(operands[2].start);
                }
                self.ops.drain(start..kept.start);
                Some(Term { start, ..kept })
            }
            _ => None,
        }
    }

    /// What is known of an operation's result. It is the constant that the builder will fold it to.
    fn result(&self, op: Op, span: Span, operands: &[Term]) -> Known {
        let mut values = SmallVec::<[Value; 3]>::new();
        if let Some(open) = first_open(operands) {
            return open;
        }
        values.extend(
            operands
                .iter()
                .filter_map(|it| if let Known::Number(value) = it.known { Some(value) } else { None }),
        );
        Known::Number(match (op, &values[..]) {
            (Op::Whole(whole), _) => whole.into(),
            (Op::Number(index), _) => self.written.number(index),
            (Op::Word(word), _) => return Known::Word(word),
            (Op::Percent, &[value]) => value.binary(Binary::Divide, 100.into()),
            (Op::Unary(op), &[value]) => value.unary(op),
            (Op::Binary(op), &[left, right]) => left.binary(op, right),
            (Op::And | Op::Or, &[left, _]) if left.is_true() == matches!(op, Op::Or) => left.truth(),
            (Op::And | Op::Or, &[left, right]) => right.truth().with(left.faults),
            (Op::If, &[test, then, otherwise]) => {
                (if test.is_true() { then } else { otherwise }).with(test.faults)
            }
            (Op::Log, &[value, base]) => value.unary(Unary::Ln).binary(Binary::Divide, base.unary(Unary::Ln)),
            (Op::Clamp, &[value, low, high]) => value.binary(Binary::Max, low).binary(Binary::Min, high),
            (Op::List(_), &[ref items @ .., index]) => match index.unary(Unary::Floor).cut_wide() {
                ..0 => Value::undefined(),
                place => items[place.min(items.len() as i128 - 1) as usize].with(index.faults),
            },
            _ => return Known::Varying(span),
        })
    }
}

/// How many operands an operation of the parsed tree takes.
pub(super) fn operand_count(op: Op) -> usize {
    match op {
        Op::Percent | Op::Unary(_) | Op::Chance | Op::Index | Op::Fold(_) => 1,
        Op::Binary(_) | Op::And | Op::Or | Op::Between | Op::Roll | Op::Log => 2,
        Op::If | Op::Clamp => 3,
        Op::List(items) => items as usize + 1,
        Op::Call { arguments, .. } => arguments as usize,
        _ => 0,
    }
}

/// What is known of anything that is made of these terms, unless they are all known.
pub(super) fn first_open(terms: &[Term]) -> Option<Known> {
    let mut all = terms.iter().map(|term| term.known);
    let unknown = all.clone().find(|known| matches!(known, Known::Unknown));
    unknown.or_else(|| all.find(|known| matches!(known, Known::Varying(_))))
}
