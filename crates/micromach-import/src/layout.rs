//! Finds each symbol a place as near as can be to where it was drawn.

use std::collections::HashMap;

/// The room that a symbol takes with a short name.
const WIDTH: i32 = 90;
const HEIGHT: i32 = 80;
/// A longer name takes so much for each letter, until the diagram cuts it short.
const LETTER: i32 = 8;
const WIDEST: i32 = 28 * LETTER;
/// Our symbols have longer names and labels around them than those of the tools.
const SCALE: f64 = 1.75;
/// Five rings around the place that is wanted.
const MOST_TRIES: i32 = 120;
const FARTHEST: f64 = 1e7;

type Point = (i32, i32);

/// Of two that want one place, the earlier gets it. What finds no room nearby goes in rows below the rest.
pub fn arrange<'a>(wanted: impl Iterator<Item = (&'a str, (f64, f64))>) -> Vec<Point> {
    let scaled = |it: f64| (it * SCALE).clamp(-FARTHEST, FARTHEST) as i32;
    let mut floor = Floor::default();
    let points: Vec<_> =
        wanted.map(|(name, (x, y))| floor.take_near((scaled(x), scaled(y)), width(name))).collect();
    let placed = || points.iter().flatten();
    let left = placed().map(|it| it.0).min().unwrap_or(0);
    let [top, bottom] =
        [placed().map(|it| it.1).min(), placed().map(|it| it.1).max()].map(|it| it.unwrap_or(0));
    let (columns, mut spare) = (points.len().isqrt() as i32, 0);
    let mut below = || {
        spare += 1;
        (left + (spare - 1) % columns * WIDEST, bottom + ((spare - 1) / columns + 2) * HEIGHT)
    };
    let points = points.iter().map(|point| point.unwrap_or_else(&mut below));
    points.map(|(x, y)| (x - left + WIDTH, y - top + HEIGHT)).collect()
}

fn width(name: &str) -> i32 {
    (LETTER * name.chars().count() as i32).clamp(WIDTH, WIDEST)
}

#[derive(Default)]
struct Floor {
    /// The symbol in each cell of a grid, in which no two fit, and its width.
    taken: HashMap<Point, (Point, i32)>,
    /// How far the search from each cell has come, so that a crowd does not search the same places again.
    searched: HashMap<Point, i32>,
}

fn cell((x, y): Point) -> Point {
    (x.div_euclid(WIDTH), y.div_euclid(HEIGHT))
}

impl Floor {
    fn is_free(&self, point: Point, width: i32) -> bool {
        let ((column, row), reach) = (cell(point), WIDEST / WIDTH + 1);
        let around =
            (-reach..=reach).flat_map(|right| (-1..=1).map(move |down| (column + right, row + down)));
        around
            .filter_map(|cell| self.taken.get(&cell))
            .all(|((x, y), other)| 2 * (x - point.0).abs() >= width + other || (y - point.1).abs() >= HEIGHT)
    }

    fn take_near(&mut self, wanted: Point, width: i32) -> Option<Point> {
        let (mut point, mut turn) = (wanted, self.searched.get(&cell(wanted)).copied().unwrap_or(0));
        while !self.is_free(point, width) {
            if turn == MOST_TRIES {
                self.searched.insert(cell(wanted), turn);
                return None;
            }
            let (right, down) = spiral(turn);
            (point, turn) = ((wanted.0 + right * WIDTH, wanted.1 + down * HEIGHT), turn + 1);
        }
        self.searched.insert(cell(wanted), turn);
        self.taken.insert(cell(point), (point, width));
        Some(point)
    }
}

/// Goes round in ever wider squares, each from the middle of its lower side.
fn spiral(turn: i32) -> Point {
    let ring = ((turn + 1).isqrt() + 1) / 2;
    let along = (turn + 1 - (2 * ring - 1).pow(2) + ring) % (8 * ring);
    let offset = along % (2 * ring) - ring;
    [(offset, ring), (ring, -offset), (-offset, -ring), (-ring, offset)][(along / (2 * ring)) as usize]
}
