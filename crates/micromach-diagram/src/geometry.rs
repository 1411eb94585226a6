//! Points and curves. `y` grows downward.

use std::ops::{Add, Mul, Sub};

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

impl Sub for Point {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        point(self.x - other.x, self.y - other.y)
    }
}

impl Mul<f64> for Point {
    type Output = Self;

    fn mul(self, factor: f64) -> Self {
        point(self.x * factor, self.y * factor)
    }
}

impl Point {
    pub fn length(self) -> f64 {
        self.dot(self).sqrt()
    }

    pub fn dot(self, other: Self) -> f64 {
        self.x * other.x + self.y * other.y
    }

    /// Its direction, with the length 1. What has none points right.
    pub fn unit(self) -> Self {
        let length = self.length();
        if length > 0.0 { self * (1.0 / length) } else { point(1.0, 0.0) }
    }

    /// A quarter turn, from right to up.
    pub fn turned(self) -> Self {
        point(self.y, -self.x)
    }

    pub fn round(self) -> Self {
        point(self.x.round(), self.y.round())
    }

    fn towards(self, other: Self, share: f64) -> Self {
        self + (other - self) * share
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Rect {
    pub left: f64,
    pub top: f64,
    pub right: f64,
    pub bottom: f64,
}

impl Add<Point> for Rect {
    type Output = Self;

    fn add(self, Point { x, y }: Point) -> Self {
        Self { left: self.left + x, top: self.top + y, right: self.right + x, bottom: self.bottom + y }
    }
}

impl Rect {
    pub fn at(corner: Point, size: Size) -> Self {
        Self { left: 0.0, top: 0.0, right: size.width, bottom: size.height } + corner
    }

    pub fn around(centre: Point, size: Size) -> Self {
        Self::at(centre - point(size.width, size.height) * 0.5, size)
    }

    pub fn between(a: Point, b: Point) -> Self {
        Self { left: a.x.min(b.x), top: a.y.min(b.y), right: a.x.max(b.x), bottom: a.y.max(b.y) }
    }

    pub fn corner(self) -> Point {
        point(self.left, self.top)
    }

    pub fn centre(self) -> Point {
        point(self.left + self.right, self.top + self.bottom) * 0.5
    }

    pub fn size(self) -> Size {
        Size { width: self.right - self.left, height: self.bottom - self.top }
    }

    pub fn grown(self, by: f64) -> Self {
        Self { left: self.left - by, top: self.top - by, right: self.right + by, bottom: self.bottom + by }
    }

    pub fn union(self, other: Self) -> Self {
        Self {
            left: self.left.min(other.left),
            top: self.top.min(other.top),
            right: self.right.max(other.right),
            bottom: self.bottom.max(other.bottom),
        }
    }

    pub fn holds(self, Point { x, y }: Point) -> bool {
        self.left <= x && x <= self.right && self.top <= y && y <= self.bottom
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.left <= other.right
            && other.left <= self.right
            && self.top <= other.bottom
            && other.top <= self.bottom
    }

    pub fn is_crossed_by(self, [from, to]: Segment) -> bool {
        let (across, size) = ((to - from).turned(), self.size());
        let reach = (across.x.abs() * size.width + across.y.abs() * size.height) / 2.0;
        self.overlaps(Self::between(from, to)) && across.dot(self.centre() - from).abs() <= reach
    }
}

pub type Segment = [Point; 2];

/// The two parts of a curve, before and after `t`.
pub fn split([a, b, c, d]: Curve, t: f64) -> [Curve; 2] {
    let (ab, bc, cd) = (a.towards(b, t), b.towards(c, t), c.towards(d, t));
    let (abc, bcd) = (ab.towards(bc, t), bc.towards(cd, t));
    let middle = abc.towards(bcd, t);
    [[a, ab, abc, middle], [middle, bcd, cd, d]]
}

pub fn point_on([a, b, c, d]: Curve, t: f64) -> Point {
    let s = 1.0 - t;
    let (first, second, third, fourth) = (s * s * s, 3.0 * s * s * t, 3.0 * s * t * t, t * t * t);
    point(
        first * a.x + second * b.x + third * c.x + fourth * d.x,
        first * a.y + second * b.y + third * c.y + fourth * d.y,
    )
}

/// A length that the curve does not exceed.
pub fn rough_length([a, b, c, d]: Curve) -> f64 {
    (b - a).length() + (c - b).length() + (d - c).length()
}

/// Straight pieces of about this length that follow a curve.
pub fn segments(curve: Curve, length: f64) -> impl Iterator<Item = Segment> {
    let count = (rough_length(curve) / length).ceil().max(1.0);
    (0..count as usize).map(move |nth| [nth, nth + 1].map(|end| point_on(curve, end as f64 / count)))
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
