//! Finds each symbol a place as near as can be to where it was drawn.

use std::collections::HashMap;

/// The room that a symbol takes with its name.
const WIDTH: i32 = 90;
const HEIGHT: i32 = 80;
/// Our symbols have longer names and labels around them than those of the tools.
const SCALE: f64 = 1.75;
const FARTHEST: f64 = 1e7;

type Point = (i32, i32);

/// Of two that want one place, the earlier gets it.
pub fn arrange(wanted: &[(f64, f64)]) -> Vec<Point> {
    let scaled = |it: f64| (it * SCALE).clamp(-FARTHEST, FARTHEST) as i32;
    let mut floor = Floor::default();
    let points: Vec<_> = wanted.iter().map(|&(x, y)| floor.take_near((scaled(x), scaled(y)))).collect();
    let left = points.iter().map(|it| it.0).min().unwrap_or(0) - WIDTH;
    let top = points.iter().map(|it| it.1).min().unwrap_or(0) - HEIGHT;
    points.into_iter().map(|(x, y)| (x - left, y - top)).collect()
}

#[derive(Default)]
struct Floor {
    /// The symbol in each cell of a grid, in which no two fit.
    taken: HashMap<Point, Point>,
    /// How far the search from each cell has come, so that a crowd does not search the same places again.
    searched: HashMap<Point, i32>,
}

fn cell((x, y): Point) -> Point {
    (x.div_euclid(WIDTH), y.div_euclid(HEIGHT))
}

impl Floor {
    fn is_free(&self, point: Point) -> bool {
        let (column, row) = cell(point);
        let around = (-1..=1).flat_map(|right| (-1..=1).map(move |down| (column + right, row + down)));
        let mut others = around.filter_map(|cell| self.taken.get(&cell));
        others.all(|other| (other.0 - point.0).abs() >= WIDTH || (other.1 - point.1).abs() >= HEIGHT)
    }

    fn take_near(&mut self, wanted: Point) -> Point {
        let (mut point, mut turn) = (wanted, self.searched.get(&cell(wanted)).copied().unwrap_or(0));
        while !self.is_free(point) {
            let (right, down) = spiral(turn);
            (point, turn) = ((wanted.0 + right * WIDTH, wanted.1 + down * HEIGHT), turn + 1);
        }
        self.searched.insert(cell(wanted), turn);
        self.taken.insert(cell(point), point);
        point
    }
}

/// Goes round in ever wider squares, each from the middle of its lower side.
fn spiral(turn: i32) -> Point {
    let ring = ((turn + 1).isqrt() + 1) / 2;
    let along = (turn + 1 - (2 * ring - 1).pow(2) + ring) % (8 * ring);
    let offset = along % (2 * ring) - ring;
    [(offset, ring), (ring, -offset), (-offset, -ring), (-ring, offset)][(along / (2 * ring)) as usize]
}
