//! Turns expressions into whole-number arithmetic, for the top level and for columns alike.
//!
//! A value is kept as a linear form over a constant denominator for as long as possible, so
//! `2 + farmers / 8` becomes one operation. What does not fit is left to the evaluator.

use smallvec::SmallVec;

use crate::compile::Compiled;
use crate::graph::{Expr, ExprId, NodeId};
use crate::number::{Binary, Number, Unary, gcd};
use crate::world::eval::CARRY_UNITS;

/// The most operators in one expression, which also bounds the recursion.
const PATIENCE: u32 = 96;

/// `(constant + each term's value times its factor) / below`, with `below` above 0.
#[derive(Clone, Debug)]
pub struct Form<W> {
    pub terms: SmallVec<[(W, i64); 3]>,
    pub constant: i64,
    pub below: i64,
}

/// Where the arithmetic goes.
pub trait Algebra {
    type Whole: Copy + PartialEq;
    type Truth: Copy;

    /// One of a node's columns, at the start of the step.
    fn cell(&mut self, node: NodeId, column: usize) -> Self::Whole;
    /// A sum of amounts, if that can be had.
    fn sum(&mut self, expr: ExprId) -> Option<Self::Whole>;
    /// What stands above the line.
    fn numerator(&mut self, form: &Form<Self::Whole>) -> Self::Whole;
    /// The form raised to 0, and cut.
    fn quotient(&mut self, form: &Form<Self::Whole>) -> Self::Whole;
    /// For `Multiply`, `Min` and `Max`.
    fn combine(&mut self, op: Binary, a: Self::Whole, b: Self::Whole) -> Self::Whole;
    /// `value` if `truth` holds, else 0.
    fn pick(&mut self, truth: Self::Truth, value: Self::Whole) -> Self::Whole;
    fn always(&mut self) -> Self::Truth;
    /// `given && low <= high`.
    fn at_most(&mut self, given: Self::Truth, low: Self::Whole, high: Self::Whole) -> Self::Truth;
    fn either(&mut self, a: Self::Truth, b: Self::Truth) -> Self::Truth;
}

impl<W: Copy + PartialEq> Form<W> {
    pub fn constant(constant: i64) -> Self {
        Self { terms: SmallVec::new(), constant, below: 1 }
    }

    pub fn of(value: W) -> Self {
        Self { terms: [(value, 1)].into_iter().collect(), constant: 0, below: 1 }
    }

    fn over(self, below: i64) -> Self {
        Self { below, ..self }
    }

    /// Multiplies what stands above the line.
    pub fn times(mut self, factor: i64) -> Option<Self> {
        for term in &mut self.terms {
            term.1 = term.1.checked_mul(factor)?;
        }
        self.terms.retain(|term| term.1 != 0);
        Some(Self { constant: self.constant.checked_mul(factor)?, ..self })
    }

    pub fn scaled(self, above: i64, below: i64) -> Option<Self> {
        let below = self.below.checked_mul(below)?;
        Some(
            self.times(above.checked_mul(below.signum())?)?
                .over(below.checked_abs().filter(|&below| below > 0)?)
                .reduced(),
        )
    }

    fn reduced(mut self) -> Self {
        let numbers = self.terms.iter().map(|term| term.1).chain([self.constant]);
        let common = numbers
            .fold(self.below as u128, |common, number| gcd(common, number.unsigned_abs().into()))
            as i64;
        self.terms.iter_mut().for_each(|term| term.1 /= common);
        Self { constant: self.constant / common, below: self.below / common, ..self }
    }

    /// Both over one denominator.
    fn aligned(self, other: Self) -> Option<(Self, Self)> {
        let common = gcd(self.below as u128, other.below as u128) as i64;
        let (mine, theirs) = (other.below / common, self.below / common);
        let below = self.below.checked_mul(mine)?;
        Some((self.times(mine)?.over(below), other.times(theirs)?.over(below)))
    }

    fn plus(self, other: Self) -> Option<Self> {
        let (mut sum, other) = self.aligned(other)?;
        for (value, factor) in other.terms {
            match sum.terms.iter_mut().find(|term| term.0 == value) {
                Some(term) => term.1 = term.1.checked_add(factor)?,
                None => sum.terms.push((value, factor)),
            }
        }
        sum.terms.retain(|term| term.1 != 0);
        Some(Self { constant: sum.constant.checked_add(other.constant)?, ..sum })
    }

    pub fn minus(self, other: Self) -> Option<Self> {
        self.plus(other.times(-1)?)
    }

    /// Adds to what stands above the line.
    fn nudged(self, by: i64) -> Option<Self> {
        Some(Self { constant: self.constant.checked_add(by)?, ..self })
    }
}

/// One expression on its way into an [`Algebra`].
pub struct Lowering<'a, A> {
    model: &'a Compiled,
    algebra: &'a mut A,
    patience: u32,
}

impl<'a, A: Algebra> Lowering<'a, A> {
    pub fn new(model: &'a Compiled, algebra: &'a mut A) -> Self {
        Self { model, algebra, patience: PATIENCE }
    }

    /// The whole part.
    pub fn whole(&mut self, expr: ExprId) -> Option<A::Whole> {
        let form = self.value(expr)?;
        let cut = self.cut(form)?;
        Some(self.algebra.numerator(&cut))
    }

    /// The expression raised to 0 and cut. A price between 0 and 1 is 1.
    pub fn rate(&mut self, expr: ExprId, is_price: bool) -> Option<A::Whole> {
        let form = self.value(expr)?.reduced();
        if !is_price || form.below == 1 {
            return Some(self.algebra.quotient(&form));
        }
        let least = self.binary(Binary::Min, form.clone().over(1), Form::constant(1))?;
        let price = self.binary(Binary::Max, form, least)?;
        Some(self.algebra.quotient(&price))
    }

    /// The expression raised to 0: its whole part, and the rest in the units of a remainder, rounded up.
    pub fn mixed(&mut self, expr: ExprId) -> Option<(A::Whole, A::Whole)> {
        let form = self.value(expr)?.reduced();
        let below = Some(form.below).filter(|&below| below < 1 << 31)?;
        let above = self.algebra.quotient(&form.over(1));
        let whole = self.algebra.quotient(&Form::of(above).over(below));
        let rest = Form::of(above).minus(Form::of(whole).times(below)?)?;
        // The rest is within these bounds already, but the ranges of lanes do not show it.
        let rest = self.binary(Binary::Min, rest, Form::constant(below - 1))?;
        let rest = Form::of(self.algebra.quotient(&rest));
        let odd =
            self.algebra.quotient(&rest.clone().times(CARRY_UNITS % below)?.nudged(below - 1)?.over(below));
        Some((whole, self.algebra.numerator(&rest.times(CARRY_UNITS / below)?.plus(Form::of(odd))?)))
    }

    /// `given` and the expression is true, or false if that is `wanted`.
    pub fn test(&mut self, expr: ExprId, wanted: bool, given: A::Truth) -> Option<A::Truth> {
        self.patience = self.patience.checked_sub(1)?;
        match self.model.graph.exprs[expr] {
            Expr::Unary(Unary::Not, a) => self.test(a, !wanted, given),
            lazy @ (Expr::And(a, b) | Expr::Or(a, b)) => {
                let first = self.test(a, wanted, given)?;
                if matches!(lazy, Expr::And(..)) == wanted {
                    return self.test(b, wanted, first);
                }
                let second = self.test(b, wanted, given)?;
                Some(self.algebra.either(first, second))
            }
            Expr::Binary(op, a, b) if is_comparison(op) => {
                let difference = self.value(a)?.minus(self.value(b)?)?;
                self.compare(difference, op, wanted, given)
            }
            _ => {
                let value = self.value(expr)?;
                self.compare(value, Binary::NotEqual, wanted, given)
            }
        }
    }

    fn compare(
        &mut self,
        difference: Form<A::Whole>,
        op: Binary,
        wanted: bool,
        given: A::Truth,
    ) -> Option<A::Truth> {
        use std::cmp::Ordering::{Equal, Greater, Less};
        let negated = difference.clone().times(-1)?;
        match [Less, Equal, Greater].map(|order| op.compares(order) == Some(wanted)) {
            [true, equal, false] => self.not_above_zero(difference.nudged((!equal).into())?, given),
            [false, equal, true] => self.not_above_zero(negated.nudged((!equal).into())?, given),
            [false, _, false] => {
                let at_most = self.not_above_zero(difference, given)?;
                self.not_above_zero(negated, at_most)
            }
            [true, _, true] => {
                let below = self.not_above_zero(difference.nudged(1)?, given)?;
                let above = self.not_above_zero(negated.nudged(1)?, given)?;
                Some(self.algebra.either(below, above))
            }
        }
    }

    /// Sets the terms that add against those that subtract, so that the usual comparison needs no arithmetic.
    fn not_above_zero(&mut self, form: Form<A::Whole>, given: A::Truth) -> Option<A::Truth> {
        let (adding, subtracting) = form.terms.iter().copied().partition(|term| term.1 > 0);
        let mut low = Form { terms: adding, constant: 0, below: 1 };
        let mut high = Form { terms: subtracting, constant: 0, below: 1 }.times(-1)?;
        match high.terms.is_empty() {
            true => high.constant = form.constant.checked_neg()?,
            false => low.constant = form.constant,
        }
        let (low, high) = (self.algebra.numerator(&low), self.algebra.numerator(&high));
        Some(self.algebra.at_most(given, low, high))
    }

    fn value(&mut self, expr: ExprId) -> Option<Form<A::Whole>> {
        self.patience = self.patience.checked_sub(1)?;
        let (graph, columns) = (&self.model.graph, &self.model.layout.nodes);
        match graph.exprs[expr] {
            Expr::Whole(whole) => Some(Form::constant(whole)),
            Expr::Constant(_) => {
                match graph.exprs.constant(expr).filter(|value| value.faults.is_empty())?.number {
                    Number::Exact(ratio) => Some(
                        Form::constant(ratio.numerator().try_into().ok()?)
                            .over(ratio.denominator().try_into().ok()?),
                    ),
                    Number::Real(_) => None,
                }
            }
            Expr::Value(node) => {
                let amount = Form::of(self.algebra.cell(node, columns[node].amount));
                let Some(add) = graph.nodes[node].add else { return Some(amount) };
                let bonus = self.value(add)?;
                let value = amount.plus(self.cut(bonus)?)?;
                // Worked out on its own, since a value must fit in 64 bits whatever is made of it.
                Some(Form::of(self.algebra.numerator(&value)))
            }
            Expr::Takeable(node) => {
                let kept = match graph.nodes[node].by {
                    1 => Form::constant(graph.nodes[node].min),
                    _ => Form::of(self.algebra.cell(node, columns[node].unripe())),
                };
                let free = Form::of(self.algebra.cell(node, columns[node].amount)).minus(kept)?;
                Some(Form::of(self.algebra.quotient(&free)))
            }
            Expr::Let(id) => self.value(graph.lets[id].body),
            Expr::Sum { .. } => self.algebra.sum(expr).map(Form::of),
            Expr::If(test, a, b) => {
                let otherwise = self.value(b)?;
                let change = self.value(a)?.minus(otherwise.clone())?;
                otherwise.plus(self.picked(test, change)?)
            }
            Expr::Unary(Unary::Not, _) | Expr::And(..) | Expr::Or(..) => self.picked(expr, Form::constant(1)),
            Expr::Binary(op, ..) if is_comparison(op) => self.picked(expr, Form::constant(1)),
            Expr::Unary(op, a) => {
                let a = self.value(a)?;
                self.unary(op, a)
            }
            Expr::Binary(op, a, b) => {
                let (a, b) = (self.value(a)?, self.value(b)?);
                self.binary(op, a, b)
            }
            Expr::Active(_) | Expr::Between(..) | Expr::Chance(_) | Expr::Roll(..) => None,
        }
    }

    fn picked(&mut self, test: ExprId, form: Form<A::Whole>) -> Option<Form<A::Whole>> {
        let always = self.algebra.always();
        let (truth, value) = (self.test(test, true, always)?, self.algebra.numerator(&form));
        Some(Form::of(self.algebra.pick(truth, value)).over(form.below))
    }

    fn unary(&mut self, op: Unary, form: Form<A::Whole>) -> Option<Form<A::Whole>> {
        let form = form.reduced();
        let (below, negated) = (form.below, form.clone().times(-1)?);
        match op {
            Unary::Negate => Some(negated),
            Unary::Abs => self.binary(Binary::Max, form, negated),
            Unary::Floor | Unary::Ceil | Unary::Round if below == 1 => Some(form),
            Unary::Floor => self.signed_quotient(form, negated.nudged(below - 1)?),
            Unary::Ceil => self.signed_quotient(form.nudged(below - 1)?, negated),
            Unary::Round => self.signed_quotient(form.nudged(below / 2)?, negated.nudged(below / 2)?),
            Unary::Not | Unary::Sqrt | Unary::Ln => None,
        }
    }

    fn cut(&mut self, form: Form<A::Whole>) -> Option<Form<A::Whole>> {
        let form = form.reduced();
        if form.below == 1 { Some(form) } else { self.signed_quotient(form.clone(), form.times(-1)?) }
    }

    /// A quotient is never negative, so one that may be is the difference of two.
    fn signed_quotient(
        &mut self,
        positive: Form<A::Whole>,
        negative: Form<A::Whole>,
    ) -> Option<Form<A::Whole>> {
        Form::of(self.algebra.quotient(&positive)).minus(Form::of(self.algebra.quotient(&negative)))
    }

    fn binary(&mut self, op: Binary, a: Form<A::Whole>, b: Form<A::Whole>) -> Option<Form<A::Whole>> {
        match op {
            Binary::Add => a.plus(b),
            Binary::Subtract => a.minus(b),
            Binary::Multiply if a.terms.is_empty() => b.scaled(a.constant, a.below),
            Binary::Multiply if b.terms.is_empty() => a.scaled(b.constant, b.below),
            Binary::Multiply => Some(self.combine(op, &a, &b).over(a.below.checked_mul(b.below)?)),
            Binary::Divide if b.terms.is_empty() => a.scaled(b.below, b.constant),
            Binary::Min | Binary::Max => {
                let (a, b) = a.aligned(b)?;
                Some(self.combine(op, &a, &b).over(a.below))
            }
            Binary::Power if b.terms.is_empty() && b.below == 1 && (1..=3).contains(&b.constant) => (1..b
                .constant)
                .try_fold(a.clone(), |power, _| self.binary(Binary::Multiply, power, a.clone())),
            _ => None,
        }
    }

    fn combine(&mut self, op: Binary, a: &Form<A::Whole>, b: &Form<A::Whole>) -> Form<A::Whole> {
        let (a, b) = (self.algebra.numerator(a), self.algebra.numerator(b));
        Form::of(self.algebra.combine(op, a, b))
    }
}

fn is_comparison(op: Binary) -> bool {
    op.compares(std::cmp::Ordering::Equal).is_some()
}
