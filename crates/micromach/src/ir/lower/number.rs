//! The language's operators, on numbers that are known only when the function runs.

use std::sync::Arc;

use super::form::Form;
use crate::graph::{ExprId, Exprs, TableId};
use crate::ir::builder::Builder;
use crate::ir::{
    Arithmetic, Formula, Linear, Numerators, Op, POISON, Purpose, Settled, Term, TermId, Test, Type, ValueId,
    Words,
};
use crate::number::{Binary, Number, Unary, Value};

/// A formula with more terms is worked out by itself, which bounds the recursion and the cost of sharing.
const MAX_TERMS: u32 = 48;

/// A number on its way into a formula.
#[derive(Clone, Debug)]
pub(super) struct Lowered {
    pub form: Option<Form>,
    /// Where this is not 0, the form is wrong or there are faults.
    doubt: ValueId,
    term: TermId,
    size: u32,
    pub table: TableId,
    pub can_fault: bool,
    constant: Option<Value>,
}

impl Lowered {
    fn leaf(term: Term, form: Option<Form>, table: TableId, code: &mut Builder) -> Self {
        let term = code.function.terms.push(term);
        Self { form, doubt: ValueId::ZERO, term, size: 1, table, can_fault: false, constant: None }
    }

    pub fn constant(id: ExprId, value: Value, code: &mut Builder) -> Self {
        let form = || match value.number {
            Number::Exact(ratio) if value.faults.is_empty() => {
                let divisor =
                    u32::try_from(ratio.denominator() >> 24).ok().map(|_| ratio.denominator() as i64)?;
                Some(Form::fraction(ratio.numerator().try_into().ok()?, divisor))
            }
            _ => None,
        };
        let leaf = Self::leaf(Term::Constant(id), form(), TableId::TOP, code);
        Self { can_fault: !value.faults.is_empty(), constant: Some(value), ..leaf }
    }

    pub fn of_expr(id: ExprId, exprs: &Exprs, code: &mut Builder) -> Option<Self> {
        Some(Self::constant(id, exprs.constant(id)?, code))
    }

    pub fn whole(value: ValueId, faults: ValueId, code: &mut Builder) -> Self {
        let (form, table) = (Form::of(value, 1, code), code.deepest(&[value, faults]));
        Self::leaf(Term::Whole { value, faults }, Some(form), table, code).doubted_by(faults)
    }

    pub fn truth(value: ValueId, faults: ValueId, code: &mut Builder) -> Self {
        let (form, table) = (Form::of(value, -1, code), code.deepest(&[value, faults]));
        Self::leaf(Term::Truth { value, faults }, Some(form), table, code).doubted_by(faults)
    }

    pub fn real(words: Words, code: &mut Builder) -> Self {
        Self::leaf(Term::Real(words), None, code.deepest(&words), code)
    }

    /// `step` is the step's number, or poison.
    pub fn now(step: ValueId, code: &mut Builder) -> Self {
        Self::leaf(Term::Now, Some(Form::of(step, 1, code)), TableId::TOP, code)
    }

    /// As [`Term::Scaled`]. Without a divisor the numerator is seldom of use, so there is no form.
    pub fn scaled(
        [numerator, exact]: [ValueId; 2],
        divisor: Option<i64>,
        can_fault: bool,
        code: &mut Builder,
    ) -> Self {
        let form = divisor.map(|divisor| Form { divisor, ..Form::of(numerator, 1, code) });
        let (term, table) = (
            Term::Scaled { numerator, divisor: divisor.unwrap_or(1), exact },
            code.function.table(numerator),
        );
        Self { can_fault, ..Self::leaf(term, form, table, code) }
    }

    fn doubted_by(self, faults: ValueId) -> Self {
        Self { doubt: faults, can_fault: faults != ValueId::ZERO, ..self }
    }

    /// The same number with more faults.
    pub fn with(self, faults: ValueId, code: &mut Builder) -> Self {
        match faults {
            ValueId::ZERO => self,
            _ => Self::choice(Self::truth(ValueId::TRUE, faults, code), self.clone(), self, code),
        }
    }

    fn join(term: Term, form: Option<Form>, operands: &[&Self], code: &mut Builder) -> Self {
        let mut joined = Self::leaf(term, form, TableId::TOP, code);
        for operand in operands {
            joined.doubt = code.or(joined.doubt, operand.doubt);
            joined.size += operand.size;
            joined.table = joined.table.max(operand.table);
            joined.can_fault |= operand.can_fault;
        }
        joined
    }

    /// The divisor of its fast form, if that is constant.
    pub fn divisor(&self) -> Option<i64> {
        self.form.as_ref().filter(|form| form.over == ValueId::ONE).map(|form| form.divisor)
    }

    /// Works it out by itself if it has grown large.
    pub fn bounded(self, code: &mut Builder) -> Self {
        if self.size > MAX_TERMS { self.worked_out(self.divisor(), code) } else { self }
    }

    fn worked_out(&self, divisor: Option<i64>, code: &mut Builder) -> Self {
        let out = self.settle(Purpose::Number, code);
        Self::scaled([out.value, out.extra], divisor, self.can_fault, code)
    }

    pub fn unary(mut self, op: Unary, code: &mut Builder) -> Self {
        if op == Unary::Not {
            let (truth, faults) = self.to_truth(code);
            let not = code.not(truth);
            return Self::truth(not, faults, code);
        }
        let form = self.form.take().and_then(|form| form.unary(op, code));
        let mut result = Self::join(Term::Unary(op, self.term), form, &[&self], code);
        result.can_fault |= matches!(op, Unary::Sqrt | Unary::Ln);
        // A rounded price is remembered by its own few inputs, and what is made of it is fast again.
        let is_rounded = matches!(op, Unary::Floor | Unary::Ceil | Unary::Round);
        if is_rounded && result.form.is_none() && result.table == TableId::TOP {
            return result.worked_out(Some(1), code);
        }
        result
    }

    /// What a lookup has for this key, which may be known to be no less than the first.
    pub fn looked_up(mut self, numerators: &Arc<Numerators>, is_in_range: bool, code: &mut Builder) -> Self {
        let has_form = numerators.values.iter().any(|&numerator| numerator != POISON);
        let form = self.form.take().filter(|_| has_form).and_then(|key| {
            let key = key.floor(code)?.numerator(code);
            let table = code.function.table(key);
            let out = code.result(Type::Whole, table);
            code.push(table, Op::Lookup { out, key, numerators: numerators.clone() });
            Some(Form { divisor: numerators.divisor, ..Form::of(out, 1, code) })
        });
        let mut result = Self::join(Term::Lookup(numerators.lookup, self.term), form, &[&self], code);
        result.can_fault |= numerators.has_faults || !is_in_range;
        result
    }

    pub fn binary(mut self, op: Binary, mut right: Self, code: &mut Builder) -> Self {
        if op.compares(std::cmp::Ordering::Equal).is_some() {
            return self.compare(op, right, code);
        }
        let divides_by_value = matches!(op, Binary::Divide | Binary::Mod) && right.constant.is_none();
        if let Some(form) = right.form.as_mut().filter(|_| divides_by_value) {
            let numerator = form.numerator(code);
            *form = Form { divisor: form.divisor, over: form.over, ..Form::of(numerator, 1, code) };
            let is_not_positive = code.binary(Arithmetic::AtMost, numerator, ValueId::ZERO);
            right.doubt = code.or(right.doubt, is_not_positive);
        }
        let form =
            self.form.take().zip(right.form.take()).and_then(|(left, right)| left.binary(op, right, code));
        let mut result = Self::join(Term::Binary(op, self.term, right.term), form, &[&self, &right], code);
        result.can_fault |= divides_by_value || result.form.is_none();
        result
    }

    fn compare(self, op: Binary, right: Self, code: &mut Builder) -> Self {
        if let (Some(left), Some(right)) = (self.plain(code), right.plain(code)) {
            let (test, left, right, is_inverted) = match op {
                Binary::LessOrEqual | Binary::Greater => {
                    (Arithmetic::AtMost, left, right, op == Binary::Greater)
                }
                Binary::GreaterOrEqual | Binary::Less => {
                    (Arithmetic::AtMost, right, left, op == Binary::Less)
                }
                _ => (Arithmetic::Differs, left, right, op == Binary::Equal),
            };
            // `a > 3` is `4 <= a`, which saves the negation.
            let beside = |value, by, code: &mut Builder| {
                Some(code.constant(code.function.constant(value)?.checked_add(by)?))
            };
            let is_strict = is_inverted && test == Arithmetic::AtMost;
            let truth = if is_strict && let Some(above) = beside(right, 1, code) {
                code.binary(test, above, left)
            } else if is_strict && let Some(below) = beside(left, -1, code) {
                code.binary(test, right, below)
            } else {
                let truth = code.binary(test, left, right);
                if is_inverted { code.not(truth) } else { truth }
            };
            return Self::truth(truth, ValueId::ZERO, code);
        }
        let forms = self.form.clone().zip(right.form.clone());
        let difference = forms.and_then(|(left, right)| left.binary(Binary::Subtract, right, code));
        let (form, test) = match op {
            Binary::LessOrEqual => (difference, Test::AtMostZero),
            Binary::Less => (difference.and_then(|it| it.nudged(1)), Test::AtMostZero),
            Binary::GreaterOrEqual => (difference.and_then(|it| it.times(-1)), Test::AtMostZero),
            Binary::Greater => (difference.and_then(|it| it.times(-1)?.nudged(1)), Test::AtMostZero),
            Binary::Equal => (difference, Test::Zero),
            _ => (difference, Test::NotZero),
        };
        let comparison = Self::join(Term::Binary(op, self.term, right.term), form, &[&self, &right], code);
        let out = comparison.settle(Purpose::Truth(test), code);
        Self::truth(out.value, out.faults, code)
    }

    /// The value that is just this number, if there is one.
    fn plain(&self, code: &mut Builder) -> Option<ValueId> {
        match code.function.terms[self.term] {
            Term::Whole { value, faults: ValueId::ZERO } => Some(value),
            _ => Some(code.constant(self.constant.filter(|_| !self.can_fault)?.as_whole()?)),
        }
    }

    /// `test` is a truth.
    pub fn choice(test: Self, then: Self, otherwise: Self, code: &mut Builder) -> Self {
        let (truth, faults) = test.to_truth(code);
        let forms = then.form.clone().zip(otherwise.form.clone());
        let form = forms.and_then(|(then, otherwise)| {
            then.merged(otherwise, code, |a, b, code| code.select(truth, a, b))
        });
        let doubt = code.select(truth, then.doubt, otherwise.doubt);
        let joined = Self::join(
            Term::If(test.term, then.term, otherwise.term),
            form,
            &[&test, &then, &otherwise],
            code,
        );
        // A denominator that is shared is wrong if either part of it is.
        let shares_denominator = joined.form.as_ref().is_some_and(|form| form.over != ValueId::ONE);
        if shares_denominator { joined } else { Self { doubt: code.or(doubt, faults), ..joined } }
    }

    /// A node's value, with this number as its `add`.
    pub fn added_to(self, amount: ValueId, code: &mut Builder) -> Self {
        let form = self
            .form
            .clone()
            .and_then(|form| form.cut(code)?.binary(Binary::Add, Form::of(amount, 1, code), code));
        let mut value = Self::join(Term::Bonus(amount, self.term), form, &[&self], code);
        value.table = value.table.max(code.function.table(amount));
        let out = value.settle(Purpose::Whole, code);
        Self::whole(out.value, out.faults, code)
    }

    /// Whether it is true, and its faults.
    pub fn to_truth(&self, code: &mut Builder) -> (ValueId, ValueId) {
        match code.function.terms[self.term] {
            Term::Truth { value, faults } => (value, faults),
            Term::Whole { value, faults } => (code.is_not_zero(value), faults),
            _ => {
                let out = self.settle(Purpose::Truth(Test::NotZero), code);
                (out.value, out.faults)
            }
        }
    }

    pub fn formula(&self, purpose: Purpose, code: &mut Builder) -> Formula {
        let form = self.form.clone().and_then(|form| match purpose {
            Purpose::Weight | Purpose::Inexact | Purpose::Odds => None,
            Purpose::Truth(_) => Some(Form { divisor: 1, ..form }),
            Purpose::Carry(_) if form.divisor >= 1 << 31 => None,
            _ if form.over == ValueId::ONE => Some(form),
            Purpose::Rate => form.floor(code),
            Purpose::Price => {
                let least = Form::of(form.numerator(code), 1, code).binary(
                    Binary::Min,
                    Form::fraction(1, 1),
                    code,
                )?;
                form.floor(code)?.binary(Binary::Max, least, code)
            }
            _ => None,
        });
        match form {
            Some(form) => Formula { fast: form.linear(code), doubt: self.doubt, exact: self.term },
            None => Formula { fast: Linear::ZERO, doubt: ValueId::TRUE, exact: self.term },
        }
    }

    pub fn settle(&self, purpose: Purpose, code: &mut Builder) -> Settled<ValueId> {
        if let Some(value) = self.constant.filter(|_| !matches!(purpose, Purpose::Carry(_) | Purpose::Number))
        {
            let Settled { value, extra, faults } = purpose.settle(value, 1);
            code.function.has_constant_faults |= faults != 0;
            return Settled {
                value: code.constant(value),
                extra: code.constant(extra),
                faults: code.constant(faults),
            };
        } else if let (Term::Whole { value, faults }, Purpose::Whole) =
            (code.function.terms[self.term], purpose)
        {
            return Settled { value, extra: ValueId::ZERO, faults };
        }
        let (ty, extra, can_fault) = match purpose {
            Purpose::Rate | Purpose::Price => (Type::Rate, None, true),
            Purpose::Carry(_) => (Type::Rate, Some(Type::Whole), true),
            Purpose::Whole => (Type::Whole, None, true),
            Purpose::Truth(_) => (Type::Truth, None, self.can_fault),
            Purpose::Weight | Purpose::Inexact => (Type::Whole, Some(Type::Whole), self.can_fault),
            Purpose::Odds => (Type::Whole, None, self.can_fault),
            Purpose::Number => (Type::Whole, Some(Type::Number), false),
        };
        let table = match purpose {
            Purpose::Carry(remainder) => code.function.table(remainder),
            _ => self.table,
        };
        let formula = self.formula(purpose, code);
        let mut result = |ty: Option<Type>| ty.map_or(ValueId::ZERO, |ty| code.result(ty, table));
        let out = Settled {
            value: result(Some(ty)),
            extra: result(extra),
            faults: result(can_fault.then_some(Type::Whole)),
        };
        code.push(table, Op::Settle { out, purpose, formula });
        out
    }
}
