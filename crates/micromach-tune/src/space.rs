//! The candidates that the ranges allow, laid out in the unit cube in which the optimisers move.

use micromach_balance::Range;

/// For each variable, how many strides it is from the start of its range.
pub(crate) type Candidate = Vec<u128>;

pub(crate) struct Space {
    pub axes: Vec<Axis>,
    /// The nearest to the values that the model has.
    pub present: Candidate,
}

/// One range. Equal ratios are equally far apart on it, except near 0, so that 3 can be found in `1..1e9`.
pub(crate) struct Axis {
    range: Range,
    /// Below about this size it is linear.
    knee: f64,
    ends: [f64; 2],
}

impl Axis {
    fn new(range: Range) -> Self {
        let [low, high] = [0, range.strides()].map(|strides| range.number(strides));
        let knee =
            if low < 0.0 && high > 0.0 { (-low).min(high) / 10.0 } else { 0.0 }.max(4.0 * range.step());
        Self { range, knee, ends: [low, high].map(|end| libm::asinh(end / knee)) }
    }

    pub fn last(&self) -> u128 {
        self.range.strides()
    }

    /// From 0 to 1.
    pub fn position(&self, strides: u128) -> f64 {
        let [low, high] = self.ends;
        if high > low {
            (libm::asinh(self.range.number(strides) / self.knee) - low) / (high - low)
        } else {
            0.5
        }
    }

    pub fn nearest(&self, position: f64) -> u128 {
        let [low, high] = self.ends;
        match position {
            ..=0.0 => 0,
            1.0.. => self.last(),
            _ => self.nearest_to_number(libm::sinh(low + position * (high - low)) * self.knee),
        }
    }

    fn nearest_to_number(&self, number: f64) -> u128 {
        (((number - self.range.number(0)) / self.range.step()).round() as u128).min(self.last())
    }
}

impl Space {
    /// Each range comes with the model's value, if that is constant.
    pub fn new(ranges: impl Iterator<Item = (Range, Option<f64>)>) -> Self {
        let placed = ranges.map(|(range, value)| {
            let axis = Axis::new(range);
            let present = value.map_or_else(|| axis.nearest(0.5), |value| axis.nearest_to_number(value));
            (axis, present)
        });
        let (axes, present) = placed.unzip();
        Self { axes, present }
    }

    pub fn point(&self, candidate: &[u128]) -> Vec<f64> {
        self.axes.iter().zip(candidate).map(|(axis, &strides)| axis.position(strides)).collect()
    }

    pub fn nearest(&self, point: &[f64]) -> Candidate {
        self.axes.iter().zip(point).map(|(axis, &position)| axis.nearest(position)).collect()
    }

    /// The square of the distance in the cube.
    pub fn distance(&self, first: &[u128], second: &[u128]) -> f64 {
        self.point(first).iter().zip(self.point(second)).map(|(a, b)| (a - b) * (a - b)).sum()
    }

    /// One that is about half way between two, unless they are neighbours.
    pub fn between(&self, first: &[u128], second: &[u128]) -> Option<Candidate> {
        let middle = self.point(first).into_iter().zip(self.point(second)).map(|(a, b)| a.midpoint(b));
        let mut middle = self.nearest(&middle.collect::<Vec<_>>());
        for (strides, (&a, &b)) in middle.iter_mut().zip(first.iter().zip(second)) {
            *strides = (*strides).clamp(a.min(b), a.max(b));
        }
        if middle == first || middle == second {
            let axis = first.iter().zip(second).position(|(a, b)| a != b)?;
            let (a, b) = (first[axis], second[axis]);
            middle = moved(first, axis, if a.abs_diff(b) == 1 { b } else { a.midpoint(b) });
        }
        (middle != second).then_some(middle)
    }

    /// Two opposite corners, and so many more that are spread evenly: half by ratios, and half by differences.
    pub fn scattered(&self, count: usize) -> Vec<Candidate> {
        // Steps by the powers of this generalised golden ratio leave no large gap in any dimension.
        let dimensions = self.axes.len();
        let ratio = (0..40).fold(2.0, |x, _| libm::pow(1.0 + x, 1.0 / (dimensions + 1) as f64));
        let spread = (0..count).map(|index| {
            let share = |power: usize| (0.5 + index as f64 / libm::pow(ratio, power as f64)).fract();
            let place = |(axis, power): (&Axis, _)| match index % 2 {
                0 => axis.nearest(share(power)),
                _ => ((share(power) * axis.last() as f64).round() as u128).min(axis.last()),
            };
            self.axes.iter().zip(1..).map(place).collect()
        });
        [0.0, 1.0].map(|end| self.nearest(&vec![end; dimensions])).into_iter().chain(spread).collect()
    }

    /// Every candidate, unless there are more than so many.
    pub fn all(&self, most: u128) -> Option<Vec<Candidate>> {
        let count = self.axes.iter().try_fold(1u128, |count, axis| count.checked_mul(axis.last() + 1))?;
        let candidate = |mut rest: u128| {
            let digit = |axis: &Axis| {
                let strides = rest % (axis.last() + 1);
                rest /= axis.last() + 1;
                strides
            };
            self.axes.iter().map(digit).collect()
        };
        (count <= most).then(|| (0..count).map(candidate).collect())
    }
}

/// The same with one variable changed.
pub(crate) fn moved(candidate: &[u128], axis: usize, strides: u128) -> Candidate {
    let mut moved = candidate.to_vec();
    moved[axis] = strides;
    moved
}
