//! Points and curves. `y` grows downward.

use std::ops::Add;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Point {
    pub x: f64,
    pub y: f64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Size {
    pub width: f64,
    pub height: f64,
}

/// A cubic Bézier curve.
pub type Curve = [Point; 4];

pub fn point(x: f64, y: f64) -> Point {
    Point { x, y }
}

impl Add for Point {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        point(self.x + other.x, self.y + other.y)
    }
}

/// Curves through these points, level at each of them.
pub fn through(points: &[Point]) -> Vec<Curve> {
    let mut curves: Vec<Curve> = Vec::new();
    for pair in points.windows(2).filter(|pair| pair[0] != pair[1]) {
        let (mut from, to) = (pair[0], pair[1]);
        if let Some(level) = curves.pop_if(|last| last[0].y == to.y && from.y == to.y) {
            from = level[0];
        }
        let middle = (from.x + to.x) / 2.0;
        curves.push([from, point(middle, from.y), point(middle, to.y), to]);
    }
    curves
}
