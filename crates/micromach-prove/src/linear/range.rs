//! Intervals of exact numbers.

use super::{Number, ceil, floor, from_f64, is_negative, is_positive, to_f64};

/// The numbers from `low` to `high`. `None` is no bound.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Range {
    pub(crate) low: Option<Number>,
    pub(crate) high: Option<Number>,
}

/// A bound, in an order that has the infinite ones.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum End {
    Below,
    At(Number),
    Above,
}

impl End {
    fn times(&self, other: &Self) -> Self {
        let zero = Self::At(Number::ZERO);
        match (self, other) {
            (Self::At(a), Self::At(b)) => Self::At(a * b),
            _ if *self == zero || *other == zero => zero,
            _ if (*self > zero) == (*other > zero) => Self::Above,
            _ => Self::Below,
        }
    }

    fn finite(self) -> Option<Number> {
        if let Self::At(number) = self { Some(number) } else { None }
    }
}

impl Range {
    pub(crate) const ALL: Self = Self { low: None, high: None };

    pub(crate) fn new(low: impl Into<Number>, high: impl Into<Number>) -> Self {
        Self { low: Some(low.into()), high: Some(high.into()) }
    }

    pub(crate) fn point(number: impl Into<Number>) -> Self {
        let number = number.into();
        Self::new(number.clone(), number)
    }

    pub(crate) fn from(low: impl Into<Number>) -> Self {
        Self { low: Some(low.into()), high: None }
    }

    /// What an amount can be.
    pub(crate) fn of_amounts() -> Self {
        Self::new(i64::MIN, i64::MAX)
    }

    pub(crate) fn as_point(&self) -> Option<&Number> {
        self.low.as_ref().filter(|_| self.low == self.high)
    }

    fn ends(&self) -> [End; 2] {
        [self.low.clone().map_or(End::Below, End::At), self.high.clone().map_or(End::Above, End::At)]
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.low.as_ref().zip(self.high.as_ref()).is_some_and(|(low, high)| low > high)
    }

    pub(crate) fn is_at_least(&self, bound: &Number) -> bool {
        self.low.as_ref().is_some_and(|low| low >= bound)
    }

    pub(crate) fn is_at_most(&self, bound: &Number) -> bool {
        self.high.as_ref().is_some_and(|high| high <= bound)
    }

    pub(crate) fn is_positive(&self) -> bool {
        self.low.as_ref().is_some_and(is_positive)
    }

    pub(crate) fn is_negative(&self) -> bool {
        self.high.as_ref().is_some_and(is_negative)
    }

    pub(crate) fn can_be_positive(&self) -> bool {
        !self.is_at_most(&Number::ZERO)
    }

    pub(crate) fn can_be_negative(&self) -> bool {
        !self.is_at_least(&Number::ZERO)
    }

    pub(crate) fn has_zero(&self) -> bool {
        !self.is_positive() && !self.is_negative()
    }

    /// Whether none of it is below any of the other.
    pub(crate) fn is_over(&self, other: &Self) -> bool {
        other.high.as_ref().is_some_and(|high| self.is_at_least(high))
    }

    pub(crate) fn hull(&self, other: &Self) -> Self {
        Self { low: self.least(other).low, high: self.greatest(other).high }
    }

    pub(crate) fn with_zero(&self) -> Self {
        self.hull(&Self::point(0))
    }

    pub(crate) fn meet(&self, other: &Self) -> Self {
        Self { low: self.greatest(other).low, high: self.least(other).high }
    }

    /// That of the lesser of two numbers.
    pub(crate) fn least(&self, other: &Self) -> Self {
        let ([a, b], [c, d]) = (self.ends(), other.ends());
        Self { low: a.min(c).finite(), high: b.min(d).finite() }
    }

    pub(crate) fn greatest(&self, other: &Self) -> Self {
        let ([a, b], [c, d]) = (self.ends(), other.ends());
        Self { low: a.max(c).finite(), high: b.max(d).finite() }
    }

    /// That of a number that is moved into `limits`.
    pub(crate) fn held_to(&self, limits: &Self) -> Self {
        let held = |end: &Option<Number>, limit: &Option<Number>| {
            end.as_ref().map(|end| limits.nearest(end)).or_else(|| limit.clone())
        };
        Self { low: held(&self.low, &limits.low), high: held(&self.high, &limits.high) }
    }

    /// The number in it that is nearest to another.
    pub(crate) fn nearest(&self, number: &Number) -> Number {
        let raised = self.low.as_ref().map_or(number, |low| low.max(number));
        self.high.as_ref().map_or(raised, |high| high.min(raised)).clone()
    }

    pub(crate) fn plus(&self, other: &Self) -> Self {
        let add = |a: &Option<Number>, b: &Option<Number>| Some(a.as_ref()? + b.as_ref()?);
        Self { low: add(&self.low, &other.low), high: add(&self.high, &other.high) }
    }

    pub(crate) fn scaled(&self, factor: &Number) -> Self {
        let [low, high] = [&self.low, &self.high].map(|end| end.as_ref().map(|end| end * factor));
        match factor {
            _ if factor.is_zero() => Self::point(0),
            _ if is_negative(factor) => Self { low: high, high: low },
            _ => Self { low, high },
        }
    }

    pub(crate) fn negated(&self) -> Self {
        self.scaled(&Number::NEG_ONE)
    }

    pub(crate) fn times(&self, other: &Self) -> Self {
        let ([a, b], [c, d]) = (self.ends(), other.ends());
        let mut corners = [a.times(&c), a.times(&d), b.times(&c), b.times(&d)];
        corners.sort();
        let [low, _, _, high] = corners;
        Self { low: low.finite(), high: high.finite() }
    }

    /// Applies a function that never falls.
    pub(crate) fn map(&self, rising: impl Fn(&Number) -> Number) -> Self {
        Self { low: self.low.as_ref().map(&rising), high: self.high.as_ref().map(&rising) }
    }

    /// The whole numbers in it.
    pub(crate) fn inward(&self) -> Self {
        Self { low: self.low.as_ref().map(ceil), high: self.high.as_ref().map(floor) }
    }

    /// The whole numbers in it and next to it.
    pub(crate) fn outward(&self) -> Self {
        Self { low: self.low.as_ref().map(floor), high: self.high.as_ref().map(ceil) }
    }

    /// Widens it to ends that binary64 has. No rounding of a number in it can then leave it.
    pub(crate) fn rounded(&self) -> Self {
        let down = |number: &Number| {
            let near = to_f64(number).min(f64::MAX);
            from_f64(near).filter(|it| it <= number).or_else(|| from_f64(near.next_down()))
        };
        let high = self.high.as_ref().and_then(|high| down(&-high)).map(|high| -high);
        Self { low: self.low.as_ref().and_then(down), high }
    }

    /// Widens each end by a share of itself.
    pub(crate) fn widened(&self, share: &Number) -> Self {
        self.times(&Self::new(Number::ONE - share, Number::ONE + share))
    }

    /// Its ends, roughly.
    pub(crate) fn to_f64(&self) -> [f64; 2] {
        [
            self.low.as_ref().map_or(f64::NEG_INFINITY, to_f64),
            self.high.as_ref().map_or(f64::INFINITY, to_f64),
        ]
    }

    /// The greatest magnitude in it, roughly.
    pub(crate) fn size(&self) -> f64 {
        let [low, high] = self.to_f64();
        low.abs().max(high.abs())
    }
}

#[cfg(test)]
mod tests {
    use super::super::fraction;
    use super::*;

    #[test]
    fn products_mind_signs_and_missing_bounds() {
        assert_eq!(Range::new(-2, 3).times(&Range::new(-5, 1)), Range::new(-15, 10));
        assert_eq!(Range::new(0, 3).times(&Range::from(2)), Range::from(0));
        assert_eq!(Range::new(-1, 0).times(&Range::from(2)), Range::from(0).negated());
        assert_eq!(Range::point(0).times(&Range::ALL), Range::point(0));
    }

    #[test]
    fn rounding_widens_only_what_binary64_lacks() {
        assert_eq!(Range::new(-3, 15).rounded(), Range::new(-3, 15));
        let tenth = Range::point(fraction(1, 10)).rounded();
        assert_eq!(tenth.to_f64(), [0.1f64.next_down(), 0.1]);
        let huge = Range::point(from_f64(1e300).unwrap());
        assert_eq!(huge.times(&huge).rounded().to_f64(), [f64::MAX, f64::INFINITY]);
    }
}
