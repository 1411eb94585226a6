//! The exact form of a formula, for as long as its numbers are small.

use micromach::tooling::ir::{Term, TermId};
use micromach::tooling::number::{self, Binary, Unary};

use super::Writer;
use crate::c::number::{Number, Whole};

impl Writer<'_> {
    /// `is_beside_real` tells that it will be rounded, so that a constant may be of any size.
    pub(super) fn term(&mut self, term: TermId, is_beside_real: bool) -> Option<Number> {
        let exprs = &self.model.graph.exprs;
        let is_real = is_beside_real || self.is_real(term);
        Some(match self.ir.terms[term] {
            Term::Constant(expr) => Number::constant(exprs.constant(expr)?, is_real)?,
            Term::Whole { value, faults } | Term::Truth { value, faults } => {
                let (value, faults) = (self.get(value), self.get(faults));
                if faults != Whole::Known(0) {
                    self.body.give_up_if(format!("{faults} != 0"));
                }
                let is_truth = matches!(self.ir.terms[term], Term::Truth { .. });
                if is_truth { self.body.whole(format!("{value} != 0")) } else { value }.into()
            }
            Term::Scaled { numerator, divisor, .. } => {
                let numerator = self.get(numerator);
                self.body.give_up_if(format!("{numerator} == POISON"));
                Number::Exact(numerator, Whole::Known(divisor))
            }
            Term::Real(words) => {
                let [bits, scale] = words.map(|word| self.get(word));
                Number::Real(self.body.real_of_words(bits, scale))
            }
            Term::Now => self.body.now().into(),
            Term::Lookup(lookup, key) => {
                let (lookup, key) = (&exprs.lookups[lookup], self.term(key, false)?);
                let key = self.body.unary(Unary::Floor, key).and_then(|key| self.body.as_whole(key))?;
                self.file.look_up(
                    &mut self.body,
                    &lookup.keys,
                    lookup.values.iter().copied(),
                    &key,
                    is_real,
                )?
            }
            Term::Unary(op, operand) => self.term(operand, false).and_then(|it| self.body.unary(op, it))?,
            Term::Binary(op, left, right) => {
                let is_real = [left, right].map(|operand| self.is_real(operand));
                // These give an operand as it is, so it must be known which kind that is.
                if matches!(op, Binary::Min | Binary::Max) && is_real[0] != is_real[1] {
                    return None;
                }
                let (left, right) = (self.term(left, is_real[1])?, self.term(right, is_real[0])?);
                self.body.binary(op, left, right)?
            }
            Term::If(test, then, otherwise) => {
                let (test, mark) = (self.term(test, false)?.truth(), self.body.mark());
                let mut branch = |term| self.term(term, false).map(|number| (self.body.cut(mark), number));
                let branches = [branch(then)?, branch(otherwise)?];
                self.body.choose(&test, branches)?
            }
            Term::Bonus(..) => return None,
        })
    }

    /// Whether a term is sure to be inexact.
    fn is_real(&self, term: TermId) -> bool {
        match self.ir.terms[term] {
            Term::Constant(expr) => self
                .model
                .graph
                .exprs
                .constant(expr)
                .is_some_and(|it| matches!(it.number, number::Number::Real(_))),
            Term::Real(_) | Term::Unary(Unary::Sqrt, _) => true,
            Term::Unary(Unary::Negate | Unary::Abs, operand) => self.is_real(operand),
            Term::Binary(Binary::Add | Binary::Subtract | Binary::Multiply | Binary::Divide, left, right) => {
                self.is_real(left) || self.is_real(right)
            }
            Term::Binary(Binary::Min | Binary::Max, first, second) | Term::If(_, first, second) => {
                self.is_real(first) && self.is_real(second)
            }
            _ => false,
        }
    }
}
