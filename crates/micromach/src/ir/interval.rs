//! A run of whole numbers that one comparison tests.

/// The numbers from `lowest` to `span` above it, modulo 2^64.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Interval {
    pub lowest: i64,
    pub span: u64,
}

impl Interval {
    pub const ALL: Self = Self { lowest: 0, span: u64::MAX };

    pub fn between(lowest: i64, highest: i64) -> Self {
        Self { lowest, span: highest.wrapping_sub(lowest) as u64 }
    }

    #[inline(always)]
    pub fn only(number: i64) -> Self {
        Self { lowest: number, span: 0 }
    }

    /// The numbers that it lacks, of which there must be some.
    pub fn complement(self) -> Self {
        Self { lowest: self.lowest.wrapping_add_unsigned(self.span).wrapping_add(1), span: !self.span - 1 }
    }

    #[inline(always)]
    pub fn has(self, number: i64) -> bool {
        number.wrapping_sub(self.lowest) as u64 <= self.span
    }
}
