//! Linear forms.

use super::{Number, with_grain_of};

/// The index of an unknown.
pub(crate) type Symbol = usize;

/// A constant, plus multiples of unknowns.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Form {
    /// Sorted, and without zeros.
    terms: Vec<(Symbol, Number)>,
    pub(crate) constant: Number,
}

impl Form {
    pub(crate) fn number(constant: impl Into<Number>) -> Self {
        Self { terms: Vec::new(), constant: constant.into() }
    }

    pub(crate) fn symbol(symbol: Symbol) -> Self {
        Self { terms: vec![(symbol, Number::ONE)], constant: Number::ZERO }
    }

    pub(crate) fn terms(&self) -> &[(Symbol, Number)] {
        &self.terms
    }

    pub(crate) fn symbols(&self) -> impl Iterator<Item = Symbol> + Clone {
        self.terms.iter().map(|(symbol, _)| *symbol)
    }

    pub(crate) fn factor(&self, symbol: Symbol) -> Option<&Number> {
        self.terms.binary_search_by_key(&symbol, |term| term.0).ok().map(|index| &self.terms[index].1)
    }

    pub(crate) fn as_number(&self) -> Option<&Number> {
        self.terms.is_empty().then_some(&self.constant)
    }

    pub(crate) fn is_zero(&self) -> bool {
        self.terms.is_empty() && self.constant.is_zero()
    }

    pub(crate) fn add_term(&mut self, symbol: Symbol, factor: Number) {
        match self.terms.binary_search_by_key(&symbol, |term| term.0) {
            _ if factor.is_zero() => {}
            Ok(index) => {
                self.terms[index].1 += factor;
                if self.terms[index].1.is_zero() {
                    self.terms.remove(index);
                }
            }
            Err(index) => self.terms.insert(index, (symbol, factor)),
        }
    }

    pub(crate) fn add_scaled(&mut self, other: &Self, factor: &Number) {
        other.terms.iter().for_each(|(symbol, own)| self.add_term(*symbol, own * factor));
        if !other.constant.is_zero() {
            self.constant += &other.constant * factor;
        }
    }

    pub(crate) fn add(&mut self, other: &Self) {
        self.add_scaled(other, &Number::ONE);
    }

    pub(crate) fn plus(&self, other: &Self) -> Self {
        let mut sum = self.clone();
        sum.add(other);
        sum
    }

    pub(crate) fn minus(&self, other: &Self) -> Self {
        let mut difference = self.clone();
        difference.add_scaled(other, &Number::NEG_ONE);
        difference
    }

    pub(crate) fn shifted(&self, by: impl Into<Number>) -> Self {
        Self { terms: self.terms.clone(), constant: &self.constant + by.into() }
    }

    pub(crate) fn scaled(&self, factor: &Number) -> Self {
        let mut product = Self::default();
        product.add_scaled(self, factor);
        product
    }

    pub(crate) fn negated(&self) -> Self {
        self.scaled(&Number::NEG_ONE)
    }

    /// The least whole number by which all its numbers become whole.
    pub(crate) fn grain(&self) -> Number {
        self.terms.iter().map(|(_, factor)| factor).chain([&self.constant]).fold(Number::ONE, with_grain_of)
    }

    /// The multiple of it, by a number above 0, whose factors are whole and have no common divisor.
    pub(crate) fn in_lowest_terms(&self) -> Self {
        let Some((_, first)) = self.terms.first() else { return self.clone() };
        let unit = Number::ONE / super::abs(first);
        let grain = self.terms.iter().fold(Number::ONE, |grain, (_, it)| with_grain_of(grain, &(it * &unit)));
        self.scaled(&(unit * grain))
    }

    pub(crate) fn value(&self, of: impl Fn(Symbol) -> Number) -> Number {
        self.terms.iter().fold(self.constant.clone(), |sum, (symbol, factor)| sum + of(*symbol) * factor)
    }
}
