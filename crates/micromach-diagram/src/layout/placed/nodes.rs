//! Moves nodes to their places, finds free room for the rest, and fits the boxes around them.
//!
//! It goes from the inside out. A box in which nothing has a place moves as one block.

use std::collections::VecDeque;

use super::Shifts;
use super::grid::Grid;
use crate::figure::Figure;
use crate::geometry::{Point, Rect, Size, point};
use crate::layout::plan::{Item, Plan};
use crate::layout::{Drawing, HEADING, NOTES_GAP, PADDING, Side, frame};
use crate::text;

/// The least room between what is put down and what is there. The layered layout leaves more.
const CLEARANCE: f64 = 12.0;
/// The room between groups that have no neighbour with a place.
const GAP: f64 = 32.0;
/// An item is no farther than this from its neighbour, however far the layered layout had it.
const FARTHEST: Size = Size { width: 190.0, height: 90.0 };
/// Free room is sought on so many rings around the best place, so far apart.
const RINGS: i32 = 7;
const RING_STEP: f64 = 36.0;
const PORT_GAP: f64 = 26.0;

struct Settler<'a> {
    figure: &'a Figure,
    plans: &'a [Plan],
    drawing: &'a mut Drawing,
    shifts: Shifts,
    /// Whether each frame has been given its place.
    is_settled: Vec<bool>,
    taken: Grid<()>,
}

/// Rows below a frame's contents, for what has no room near a neighbour.
struct Shelf {
    left: f64,
    right: f64,
    next: Point,
    bottom: f64,
}

pub fn settle(figure: &Figure, plans: &[Plan], drawing: &mut Drawing) -> Shifts {
    let shifts = Shifts { symbols: vec![None; figure.symbols.len()], frames: vec![None; plans.len()] };
    let is_settled = vec![false; plans.len()];
    let mut settler = Settler { figure, plans, drawing, shifts, is_settled, taken: Grid::new() };
    for (index, symbol) in figure.symbols.iter().enumerate() {
        if let Some(place) = symbol.place {
            settler.put(Item::Symbol(index), place - settler.drawing.symbols[index]);
        }
    }
    (0..plans.len()).rev().for_each(|frame| settler.settle_frame(frame));
    settler.shifts
}

impl Settler<'_> {
    fn rect(&self, item: Item) -> Rect {
        match item {
            Item::Symbol(index) => self.drawing.rooms[index] + self.drawing.symbols[index],
            Item::Frame(index) => self.drawing.frames[index].rect(),
            Item::Port(index) => Rect::at(self.drawing.ports[index].place, Size::default()),
        }
    }

    fn shift(&self, item: Item) -> Option<Point> {
        match item {
            Item::Symbol(index) => self.shifts.symbols[index],
            Item::Frame(index) => self.shifts.frames[index],
            Item::Port(_) => None,
        }
    }

    fn is_settled(&self, item: Item) -> bool {
        if let Item::Frame(index) = item { self.is_settled[index] } else { self.shift(item).is_some() }
    }

    fn is_loose(&self, item: Item) -> bool {
        !matches!(item, Item::Port(_)) && !self.is_settled(item)
    }

    fn is_free(&self, rect: Rect) -> bool {
        self.taken.within(rect.grown(CLEARANCE)).next().is_none()
    }

    /// Moves an item with all in it that is still loose, and takes its room.
    fn put(&mut self, item: Item, shift: Point) {
        let mut stack = vec![item];
        while let Some(item) = stack.pop() {
            match item {
                _ if self.is_settled(item) => {}
                Item::Symbol(index) => {
                    self.drawing.symbols[index] = self.drawing.symbols[index] + shift;
                    self.shifts.symbols[index] = Some(shift);
                }
                Item::Frame(index) => {
                    self.drawing.frames[index].corner = self.drawing.frames[index].corner + shift;
                    (self.shifts.frames[index], self.is_settled[index]) = (Some(shift), true);
                    stack.extend(&self.plans[index].items);
                }
                Item::Port(index) => {
                    self.drawing.ports[index].place = self.drawing.ports[index].place + shift
                }
            }
        }
        self.taken.add(self.rect(item), ());
    }

    fn settle_frame(&mut self, frame: usize) {
        let items = &self.plans[frame].items;
        let wishes = items.iter().filter_map(|&item| match item {
            Item::Symbol(index) if self.is_loose(item) => {
                Some((item, self.figure.symbols[index].wish? - self.drawing.symbols[index]))
            }
            _ => None,
        });
        for (item, shift) in wishes.collect::<Vec<_>>() {
            self.put_near(item, shift);
        }
        let mut shifts = items.iter().filter(|&&item| self.is_settled(item)).map(|&item| self.shift(item));
        let Some(first) = shifts.next() else { return };
        let common = first.filter(|_| shifts.all(|shift| shift == first));
        let has_room =
            |shift| items.iter().all(|&it| !self.is_loose(it) || self.is_free(self.rect(it) + shift));
        match common.filter(|&shift| has_room(shift)) {
            Some(shift) => self.put(Item::Frame(frame), shift),
            None => {
                self.spread(frame);
                self.shelve(frame);
                self.fit_box(frame);
            }
        }
    }

    /// Puts an item in the free room that is nearest to where a shift would bring it. Gives whether there was any.
    fn put_near(&mut self, item: Item, shift: Point) -> bool {
        let rect = self.rect(item);
        // A large block needs longer strides to get clear of anything.
        let step = RING_STEP.max(rect.size().height / 4.0);
        let offsets = (0..=RINGS).flat_map(|ring| {
            let along = (0..=ring).flat_map(|far| [far, -far]);
            along.flat_map(move |far| [(far, ring), (far, -ring), (ring, far), (-ring, far)])
        });
        let mut shifts = offsets.map(|(x, y)| (shift + point(x.into(), y.into()) * step).round());
        let found = shifts.find(|&shift| self.is_free(rect + shift));
        found.inspect(|&shift| self.put(item, shift)).is_some()
    }

    /// Goes out along the wires from what has a place, and puts each item beside its neighbour, as it stood before.
    fn spread(&mut self, frame: usize) {
        let Plan { items, links, .. } = &self.plans[frame];
        let mut linked = vec![Vec::new(); items.len()];
        for link in links {
            linked[link.left.0].push(link.right.0);
            linked[link.right.0].push(link.left.0);
        }
        let mut is_tried: Vec<_> = items.iter().map(|&item| !self.is_loose(item)).collect();
        let mut queue: VecDeque<_> =
            (0..items.len()).filter(|&index| self.is_settled(items[index])).collect();
        while let Some(index) = queue.pop_front() {
            let (beside, shift) = (self.rect(items[index]), self.shift(items[index]).unwrap_or_default());
            for &next in &linked[index] {
                if !std::mem::replace(&mut is_tried[next], true) {
                    let (rect, reach) = (self.rect(items[next]) + shift, FARTHEST);
                    let excess = |before: f64, after: f64, most| {
                        f64::max(before - most, 0.0) - f64::max(after - most, 0.0)
                    };
                    let closer = point(
                        excess(beside.left - rect.right, rect.left - beside.right, reach.width),
                        excess(beside.top - rect.bottom, rect.top - beside.bottom, reach.height),
                    );
                    if self.put_near(items[next], shift + closer) {
                        queue.push_back(next);
                    }
                }
            }
        }
    }

    fn content(&self, frame: usize) -> Rect {
        let settled = self.plans[frame].items.iter().filter(|&&item| self.is_settled(item));
        settled.map(|&item| self.rect(item)).reduce(Rect::union).unwrap_or_default()
    }

    /// Puts what is left below the rest. A connected group in which nothing has a place keeps its layout.
    fn shelve(&mut self, frame: usize) {
        let plan = &self.plans[frame];
        let mut blocks: Vec<Vec<Item>> = Vec::new();
        for group in frame::groups(plan).0 {
            let items = group.items.iter().map(|&index| plan.items[index]);
            let loose = items.clone().filter(|&item| self.is_loose(item));
            if items.clone().any(|item| self.is_settled(item)) {
                blocks.extend(loose.map(|item| vec![item]));
            } else {
                blocks.push(loose.collect());
            }
        }
        let rect =
            |block: Vec<Item>| Some((block.iter().map(|&it| self.rect(it)).reduce(Rect::union)?, block));
        let blocks: Vec<_> = blocks.into_iter().filter_map(rect).collect();
        let area: f64 = blocks.iter().map(|(it, _)| (it.size().width + GAP) * (it.size().height + GAP)).sum();
        let Rect { left, right, bottom, .. } = self.content(frame);
        let right = right.max(left + (area * 1.9).sqrt());
        let mut shelf = Shelf { left, right, next: point(left, bottom + GAP), bottom };
        for (rect, block) in blocks {
            let shift = loop {
                let shift = (shelf.room_for(rect.size()) - rect.corner()).round();
                match self.taken.within((rect + shift).grown(CLEARANCE)).next() {
                    Some(&(other, ())) => shelf.pass(other),
                    None => break shift,
                }
            };
            shelf.pass(rect + shift);
            block.into_iter().for_each(|item| self.put(item, shift));
        }
    }

    /// Draws a box around its contents, with each port on the side of the node that it leads to.
    fn fit_box(&mut self, index: usize) {
        let (frame, mut rect) = (&self.figure.frames[index], self.content(index));
        let ports = self.plans[index].items.iter();
        let mut ports: Vec<_> =
            ports.filter_map(|&item| if let Item::Port(port) = item { Some(port) } else { None }).collect();
        let level = |port: &usize| self.drawing.symbols[self.drawing.ports[*port].inner].y;
        ports.sort_by(|first, second| level(first).total_cmp(&level(second)));
        let (middle, mut margins, mut levels) = (rect.centre().x, [PADDING; 2], [rect.top; 2]);
        for &port in &ports {
            let port = &mut self.drawing.ports[port];
            if let Some(outer) = self.figure.symbols[port.outer].place {
                port.side = if outer.x < middle { Side::Left } else { Side::Right };
            }
            let side = port.side as usize;
            port.place.y = self.drawing.symbols[port.inner].y.max(levels[side]);
            levels[side] = port.place.y + PORT_GAP;
            margins[side] = margins[side].max(text::LABEL.width(&port.label) + 64.0);
            rect.bottom = rect.bottom.max(port.place.y);
        }
        let notes = frame.notes_size();
        let corner = rect.corner() - point(margins[0], HEADING);
        let least = frame.heading_width().max(notes.width) + 2.0 * PADDING;
        let placed = &mut self.drawing.frames[index];
        placed.corner = corner;
        placed.notes_top = rect.bottom - corner.y + if frame.notes.is_empty() { 0.0 } else { NOTES_GAP };
        placed.size = Size {
            width: (rect.right + margins[1] - corner.x).max(least),
            height: placed.notes_top + notes.height + PADDING,
        };
        let rect = placed.rect();
        for port in ports {
            let port = &mut self.drawing.ports[port];
            port.place.x = if port.side == Side::Left { rect.left } else { rect.right };
        }
        self.is_settled[index] = true;
        self.taken.add(rect, ());
    }
}

impl Shelf {
    /// The corner of the next room of this size, which starts a row if this one is full.
    fn room_for(&mut self, size: Size) -> Point {
        if self.next.x > self.left && self.next.x + size.width > self.right {
            self.next = point(self.left, self.bottom + GAP);
        }
        self.next
    }

    fn pass(&mut self, rect: Rect) {
        (self.next.x, self.bottom) = (rect.right + GAP, self.bottom.max(rect.bottom));
    }
}
