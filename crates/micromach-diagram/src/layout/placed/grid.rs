//! Finds what lies near a place, in a time that does not grow with the picture.

use std::collections::HashMap;

use crate::geometry::Rect;

const SMALLEST_CELL: f64 = 96.0;
/// What is piled higher than this in one cell cannot be told apart by eye, and is not looked at.
const MOST_IN_CELL: usize = 96;

/// Each thing is kept in cells that are at least its size, so in four at most.
pub struct Grid<T> {
    things: Vec<(Rect, T)>,
    /// The cells of each level are four times as wide as those before.
    levels: Vec<HashMap<(i32, i32), Vec<usize>>>,
}

impl<T> Grid<T> {
    pub fn new() -> Self {
        Self { things: Vec::new(), levels: Vec::new() }
    }

    pub fn add(&mut self, rect: Rect, thing: T) {
        let (size, mut level) = (rect.size(), 0);
        while width(level) < size.width.max(size.height) {
            level += 1;
        }
        self.levels.resize_with(self.levels.len().max(level + 1), HashMap::new);
        for cell in cells(rect, level) {
            let list = self.levels[level].entry(cell).or_default();
            if list.len() < MOST_IN_CELL {
                list.push(self.things.len());
            }
        }
        self.things.push((rect, thing));
    }

    /// What overlaps a rectangle. A thing may come more than once.
    pub fn within(&self, rect: Rect) -> impl Iterator<Item = &(Rect, T)> {
        let levels = self.levels.iter().enumerate().filter(|(_, level)| !level.is_empty());
        let lists = levels.flat_map(move |(nth, level)| cells(rect, nth).filter_map(|cell| level.get(&cell)));
        lists.flatten().map(|&index| &self.things[index]).filter(move |(other, _)| other.overlaps(rect))
    }
}

fn width(level: usize) -> f64 {
    SMALLEST_CELL * (1u64 << (2 * level)) as f64
}

fn cells(rect: Rect, level: usize) -> impl Iterator<Item = (i32, i32)> {
    let cell = move |at: f64| (at / width(level)).floor() as i32;
    (cell(rect.left)..=cell(rect.right))
        .flat_map(move |x| (cell(rect.top)..=cell(rect.bottom)).map(move |y| (x, y)))
}
