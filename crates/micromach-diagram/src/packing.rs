//! Sets a small overview on a grid, where layers from left to right would be too wide to read at once.

use std::collections::BTreeMap;

use crate::figure::{Figure, LABEL_WIDTH, Shape, Symbol};
use crate::geometry::{Point, Rect, Segment, Size, point};
use crate::layout;

/// What the diagram's pane shows beside the text, in a small window.
const PANE_WIDTH: f64 = 690.0;
const COLUMNS: usize = 4;
const CELL: Size = Size { width: 180.0, height: 124.0 };
/// These bound the search, and a larger figure would not fit the pane anyway.
const MOST_SIGNS: usize = 16;
const MOST_PAIRS: usize = 32;
const STARTS: u64 = 16;
const FINALISTS: usize = 5;

/// Costs are in the lengths of a wire between two cells side by side.
const CROSSING: f64 = 2.0;
const THROUGH_SIGN: f64 = 4.0;
/// A wire that runs straight up or down has a name in its way.
const UPRIGHT: f64 = 0.5;
/// A long label has room only along a level wire.
const SLANTED_LABEL: f64 = 2.5;
const BACKWARD: f64 = 0.3;
/// How a drawing's strain compares with those, and with each unit by which it is wider than the pane.
const STRAIN_PER_CELL: f64 = 40.0;
const OVERHANG: f64 = 4.0;

/// Two symbols that edges join, and what those ask for.
type Pair = ([usize; 2], Pull);

#[derive(Clone, Copy, Default)]
struct Pull {
    carries: bool,
    has_long_label: bool,
}

/// Gives places to a figure that has none, if it has closed boxes and no open one.
pub fn pack(figure: &mut Figure) {
    let count = figure.symbols.len();
    let is_overview = figure.frames.len() == 1 && figure.symbols.iter().any(|it| it.shape == Shape::Closed);
    if !is_overview || count > MOST_SIGNS || figure.has_places() {
        return;
    }
    let mut pairs = BTreeMap::new();
    for edge in figure.edges.iter().filter(|edge| edge.from != edge.to) {
        let pull: &mut Pull = pairs.entry([edge.from, edge.to]).or_default();
        pull.carries |= edge.line.carries();
        pull.has_long_label |= edge.label().chars().count() > LABEL_WIDTH / 2;
    }
    let is_wide = |symbol: &Symbol| symbol.outline().width > CELL.width - 20.0;
    if pairs.len() > MOST_PAIRS
        || figure.symbols.iter().any(is_wide)
        || layout::arrange(figure).frames[0].content_width <= PANE_WIDTH
    {
        return;
    }
    let pairs: Vec<Pair> = pairs.into_iter().collect();
    let mut attempts: Vec<_> =
        (0..STARTS).map(|start| improved(shuffled(count, start), count, &pairs)).collect();
    attempts.sort_by(|a, b| a.1.total_cmp(&b.1));
    attempts.dedup_by_key(|(_, cost)| *cost);
    attempts.truncate(FINALISTS);
    // Only a drawing tells whether the labels find room.
    for (cells, cost) in &mut attempts {
        put(figure, cells);
        let drawing = layout::arrange(figure);
        let overhang = (drawing.frames[0].content_width - PANE_WIDTH).max(0.0);
        *cost += (drawing.strain + OVERHANG * overhang) / STRAIN_PER_CELL;
    }
    attempts.iter().min_by(|a, b| a.1.total_cmp(&b.1)).into_iter().for_each(|(cells, _)| put(figure, cells));
}

fn put(figure: &mut Figure, cells: &[Point]) {
    for (symbol, cell) in figure.symbols.iter_mut().zip(cells) {
        symbol.place = Some(point(cell.x * CELL.width, cell.y * CELL.height));
    }
}

/// The cells of as few rows as will do, in an order that depends only on `start`.
fn shuffled(count: usize, start: u64) -> Vec<Point> {
    let mut cells: Vec<usize> = (0..count.next_multiple_of(COLUMNS)).collect();
    let multiplier = 0x9e37_79b9_7f4a_7c15_u64.wrapping_pow(start as u32);
    cells.sort_by_key(|&cell| (cell as u64 + 1).wrapping_mul(multiplier));
    cells.into_iter().map(|cell| point((cell % COLUMNS) as f64, (cell / COLUMNS) as f64)).collect()
}

/// Swaps cells for as long as that helps. The first `count` are those of the symbols, and the rest are empty.
fn improved(mut cells: Vec<Point>, count: usize, pairs: &[Pair]) -> (Vec<Point>, f64) {
    let (mut least, mut has_improved) = (cost(&cells[..count], pairs, f64::INFINITY), true);
    let all = cells.len();
    while std::mem::take(&mut has_improved) {
        for (first, second) in
            (0..count).flat_map(|first| (first + 1..all).map(move |second| (first, second)))
        {
            cells.swap(first, second);
            match cost(&cells[..count], pairs, least) {
                less if less < least => (least, has_improved) = (less, true),
                _ => cells.swap(first, second),
            }
        }
    }
    (cells, least)
}

/// Counting stops at `limit`.
fn cost(cells: &[Point], pairs: &[Pair], limit: f64) -> f64 {
    let line = |[from, to]: [usize; 2]| [cells[from], cells[to]];
    let mut sum = 0.0;
    for &(ends, pull) in pairs {
        let way = cells[ends[1]] - cells[ends[0]];
        let turn = if way.x == 0.0 {
            UPRIGHT
        } else if way.x < 0.0 {
            BACKWARD
        } else {
            0.0
        };
        sum += (way.length() + turn) * if pull.carries { 1.5 } else { 1.0 };
        sum += if pull.has_long_label && way.y != 0.0 { SLANTED_LABEL } else { 0.0 };
    }
    for (index, &(ends, _)) in pairs.iter().enumerate() {
        if sum >= limit {
            break;
        }
        let others = cells.iter().enumerate().filter(|(other, _)| !ends.contains(other));
        let passed =
            others.filter(|&(_, &cell)| Rect::between(cell, cell).grown(0.3).is_crossed_by(line(ends)));
        let crossed = pairs[..index].iter().filter(|(other, _)| cross(line(ends), line(*other)));
        sum += THROUGH_SIGN * passed.count() as f64 + CROSSING * crossed.count() as f64;
    }
    sum
}

fn cross(first: Segment, second: Segment) -> bool {
    let parts = |[from, to]: Segment, [a, b]: Segment| {
        let across = (to - from).turned();
        across.dot(a - from) * across.dot(b - from) < 0.0
    };
    parts(first, second) && parts(second, first)
}
