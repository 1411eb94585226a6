//! What wires and labels should keep clear of, and what it costs them not to.

use std::cell::Cell;

use super::Shifts;
use super::grid::Grid;
use crate::figure::Figure;
use crate::geometry::{self, Curve, Point, Rect, Segment, Size, point};
use crate::layout::{Anchor, Drawing, HEADING, PADDING, Side, Wire};
use crate::text;

/// A curve is followed in straight pieces of this length.
const PIECE: f64 = 20.0;
/// A longer curve is neither checked nor avoided, so that the time does not grow with distances.
const LONGEST: f64 = 4000.0;
/// Wires that run closer than this look like one.
const APART: f64 = 6.0;

/// How many places may be looked at for all wires, and for all labels, and how many more for each. In a tangle,
/// where no way is clear, this keeps the time in step with the number of wires.
const EFFORT: usize = 20_000;
const EFFORT_EACH: usize = 40;

/// Costs are in units of a detour's depth. Those of wires are for each piece.
const OVER_SIGN: f64 = 400.0;
const OVER_TEXT: f64 = 150.0;
const OVER_BOX: f64 = 120.0;
const ALONG_WIRE: f64 = 12.0;
pub const LABEL_OVER_TEXT: f64 = 2000.0;
const LABEL_OVER_WIRE: f64 = 60.0;
const LABEL_BY_OTHER_WIRE: f64 = 50.0;

#[derive(Clone, Copy)]
enum Thing {
    Sign(usize),
    /// The text below a symbol.
    Name(usize),
    Text,
    /// A box in this frame.
    Box {
        parent: usize,
    },
}

/// Each has its shift, since parts that have moved together are as clear of each other as they were.
pub struct Obstacles {
    things: Grid<(Thing, Option<Point>)>,
    /// The pieces of wires, each with the index of its wire.
    wires: Grid<(Segment, usize, Option<Point>)>,
    /// The inside of each frame but the top one.
    insides: Vec<Option<Rect>>,
    effort_left: Cell<usize>,
}

impl Obstacles {
    pub fn of(figure: &Figure, drawing: &Drawing, shifts: &Shifts) -> Self {
        let mut things = Grid::new();
        for (index, (symbol, &centre)) in figure.symbols.iter().zip(&drawing.symbols).enumerate() {
            let (mut sign, shift) = (Rect::around(centre, symbol.outline()), shifts.symbols[index]);
            sign.top -= if symbol.marks.is_empty() { 0.0 } else { 8.0 };
            things.add(sign, (Thing::Sign(index), shift));
            symbol
                .lettering()
                .into_iter()
                .for_each(|it| things.add(it + centre, (Thing::Name(index), shift)));
        }
        let mut insides = vec![None];
        for (index, (frame, placed)) in figure.frames.iter().zip(&drawing.frames).enumerate().skip(1) {
            let (shift, heading) =
                (shifts.frames[index], Size { width: frame.heading_width(), height: 20.0 });
            things.add(placed.rect(), (Thing::Box { parent: frame.parent }, shift));
            things
                .add(Rect::at(placed.corner + point(PADDING, HEADING / 4.0), heading), (Thing::Text, shift));
            if !frame.notes.is_empty() {
                let notes = Rect::at(placed.corner + point(PADDING, placed.notes_top), frame.notes_size());
                things.add(notes, (Thing::Text, shift));
            }
            insides.push(Some(placed.rect()));
        }
        for port in drawing.ports.iter().filter(|port| !port.label.is_empty()) {
            let size = Size { width: text::LABEL.width(&port.label), height: 12.0 };
            let corner = point(if port.side == Side::Left { 9.0 } else { -9.0 - size.width }, -17.0);
            things.add(Rect::at(port.place + corner, size), (Thing::Text, shifts.frames[port.frame]));
        }
        Self { things, wires: Grid::new(), insides, effort_left: Cell::new(0) }
    }

    /// Allows the effort for so many wires or labels.
    pub fn allow_for(&mut self, count: usize) {
        self.effort_left.set(EFFORT + EFFORT_EACH * count);
    }

    pub fn is_effort_spent(&self) -> bool {
        self.effort_left.get() == 0
    }

    fn look(&self) {
        self.effort_left.update(|left| left.saturating_sub(1));
    }

    pub fn add_wire(&mut self, index: usize, curves: &[Curve], shift: Option<Point>) {
        for piece in pieces(curves) {
            self.wires.add(Rect::between(piece[0], piece[1]), (piece, index, shift));
        }
    }

    pub fn add_text(&mut self, room: Rect, shift: Option<Point>) {
        self.things.add(room, (Thing::Text, shift));
    }

    /// Whether something that has moved otherwise lies on a wire of the layered layout.
    pub fn disturb(&self, wire: &Wire, shift: Point) -> bool {
        pieces(&wire.curves).any(|piece| self.cost_of_things(wire, piece, Some(shift)) > 0.0)
    }

    pub fn disturb_label(&self, room: Rect, frame: usize, shift: Point) -> bool {
        self.cost_of_label(room, frame, Some(shift)) > 0.0
    }

    /// What it would cost a wire to take this curve. Counting stops at `limit`.
    pub fn cost_of_curve(&self, wire: &Wire, curve: Curve, limit: f64) -> f64 {
        let mut cost = 0.0;
        for piece in pieces(&[curve]) {
            self.look();
            cost += self.cost_of_things(wire, piece, None);
            if self.runs_along_wire(piece) {
                cost += ALONG_WIRE;
            }
            if cost >= limit {
                break;
            }
        }
        cost
    }

    /// What has the shift `alike` is not counted.
    fn cost_of_things(&self, wire: &Wire, piece: Segment, alike: Option<Point>) -> f64 {
        let near = self.things.within(Rect::between(piece[0], piece[1]).grown(APART));
        let costs =
            near.filter(|(_, (_, shift))| alike.is_none() || *shift != alike).map(|&(rect, (thing, _))| {
                let (cost, margin) = match thing {
                    Thing::Sign(own) | Thing::Name(own) if wire.ends.contains(&Anchor::Symbol(own)) => {
                        return 0.0;
                    }
                    Thing::Sign(_) => (OVER_SIGN, APART),
                    Thing::Name(_) => (OVER_TEXT, 2.0),
                    Thing::Text => (OVER_TEXT, 0.0),
                    Thing::Box { parent } if parent == wire.frame => (OVER_BOX, -1.0),
                    Thing::Box { .. } => return 0.0,
                };
                if rect.grown(margin).is_crossed_by(piece) { cost } else { 0.0 }
            });
        let strays = self.insides[wire.frame].is_some_and(|inside| !inside.grown(1.0).holds(piece[1]));
        costs.fold(if strays { OVER_BOX } else { 0.0 }, f64::max)
    }

    fn runs_along_wire(&self, [from, to]: Segment) -> bool {
        let (middle, direction) = ((from + to) * 0.5, (to - from).unit());
        self.wires.within(Rect::between(middle, middle).grown(APART)).any(|&(_, ([start, end], ..))| {
            let across = (end - start).unit().turned();
            across.dot(direction).abs() < 0.25 && across.dot(middle - start).abs() < APART
        })
    }

    /// What it costs a label that another wire is about as near to it as its own.
    pub fn cost_of_doubt(&self, room: Rect, own: usize, distance: f64) -> f64 {
        let near = room.grown(distance + 2.0);
        let is_doubtful =
            self.wires.within(near).any(|&(_, (piece, wire, _))| wire != own && near.is_crossed_by(piece));
        if is_doubtful { LABEL_BY_OTHER_WIRE } else { 0.0 }
    }

    /// What it would cost a label of a frame to take this room. What has the shift `alike` is not counted.
    pub fn cost_of_label(&self, room: Rect, frame: usize, alike: Option<Point>) -> f64 {
        let counts = |shift: Option<Point>| alike.is_none() || shift != alike;
        let things = self.things.within(room).filter(|(_, (_, shift))| counts(*shift));
        let costs = things.map(|(_, (thing, _))| match *thing {
            Thing::Box { parent } if parent != frame => 0.0,
            Thing::Box { .. } => OVER_BOX,
            _ => LABEL_OVER_TEXT,
        });
        let strays = self.insides[frame].is_some_and(|inside| inside.union(room) != inside);
        let cost = costs.fold(if strays { OVER_BOX } else { 0.0 }, f64::max);
        let crosses = |&(_, (piece, _, shift)): &(Rect, _)| counts(shift) && room.is_crossed_by(piece);
        self.look();
        if cost < LABEL_OVER_TEXT && self.wires.within(room).any(crosses) {
            cost + LABEL_OVER_WIRE
        } else {
            cost
        }
    }
}

fn pieces(curves: &[Curve]) -> impl Iterator<Item = Segment> {
    let short = curves.iter().filter(|&&curve| geometry::rough_length(curve) <= LONGEST);
    short.flat_map(|&curve| geometry::segments(curve, PIECE))
}
