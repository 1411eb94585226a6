//! Gives everything in a figure its place.
//!
//! Each frame is laid out on its own, in layers from left to right, and is then one large item in
//! the frame around it. An edge crosses a border at a port, which it shares with the others that
//! lead to the same far node. That bundling is what keeps a model with many `ref`s readable.
//!
//! Where nodes have places, `placed` then moves them there, and mends what that has disturbed.

mod frame;
mod layers;
mod order;
mod place;
mod placed;
mod plan;
mod rank;

use crate::figure::{Figure, Line};
use crate::geometry::{Curve, Point, Rect, Size, point};
use crate::text;

/// The room between a frame's border and its contents.
pub const PADDING: f64 = 18.0;
/// The height of a box's heading.
const HEADING: f64 = 38.0;
/// The room between a frame's contents and its notes.
const NOTES_GAP: f64 = 14.0;

/// A figure's places. Frames and symbols have the figure's indices.
#[derive(Debug, Default)]
pub struct Drawing {
    pub frames: Vec<PlacedFrame>,
    pub symbols: Vec<Point>,
    /// The room that each symbol takes with its text and its loops, from its centre.
    pub rooms: Vec<Rect>,
    pub ports: Vec<Port>,
    pub wires: Vec<Wire>,
    /// The wires of each edge, from its origin to its target.
    pub routes: Vec<Vec<usize>>,
    /// How far places have forced wires and labels from where they read best.
    pub strain: f64,
}

#[derive(Clone, Debug, Default)]
pub struct PlacedFrame {
    pub corner: Point,
    pub size: Size,
    /// From the corner.
    pub notes_top: f64,
    /// What its width would be without its heading and notes.
    pub content_width: f64,
}

impl PlacedFrame {
    fn rect(&self) -> Rect {
        Rect::at(self.corner, self.size)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Side {
    Left,
    Right,
}

/// Where edges cross a frame's border.
#[derive(Debug)]
pub struct Port {
    pub frame: usize,
    pub side: Side,
    /// The name of the outside node, as a `ref` would give it.
    pub label: String,
    pub place: Point,
    /// The symbols inside and outside that its first edge joins.
    pub inner: usize,
    pub outer: usize,
}

/// Where a wire starts or ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Anchor {
    Symbol(usize),
    Port(usize),
    /// The heading of a box.
    Frame(usize),
}

/// The part of one or more edges that lies in one frame.
#[derive(Debug)]
pub struct Wire {
    pub frame: usize,
    pub line: Line,
    pub edges: Vec<usize>,
    pub ends: [Anchor; 2],
    pub curves: Vec<Curve>,
    pub has_arrow: bool,
    /// The edge whose label it bears, and the point on the wire below that label.
    pub label: Option<(usize, Point)>,
    /// How many letters a line of that label has.
    pub label_width: usize,
}

impl Wire {
    fn label_size(&self, figure: &Figure) -> Size {
        text::LABEL.size(
            &self.label.map(|(edge, _)| figure.edges[edge].label_lines(self.label_width)).unwrap_or_default(),
        )
    }
}

/// The room of a label of this size, from its foot.
fn label_room(size: Size) -> Rect {
    Rect::at(point(-size.width / 2.0, -size.height - 2.0), size)
}

pub fn arrange(figure: &Figure) -> Drawing {
    let (plans, mut drawing) = plan::plan(figure);
    for (index, plan) in plans.iter().enumerate().rev() {
        frame::arrange(figure, index, plan, &mut drawing);
    }
    drawing.make_absolute(figure);
    if figure.symbols.iter().any(|symbol| symbol.place.or(symbol.wish).is_some()) {
        placed::rearrange(figure, &plans, &mut drawing);
    }
    drawing
}

impl Drawing {
    /// Until now, every place was counted from the corner of the frame around it.
    fn make_absolute(&mut self, figure: &Figure) {
        for (index, frame) in figure.frames.iter().enumerate().skip(1) {
            self.frames[index].corner = self.frames[index].corner + self.frames[frame.parent].corner;
        }
        for (centre, symbol) in self.symbols.iter_mut().zip(&figure.symbols) {
            // Places are whole numbers, and a node must not stir when it is given the one that it has.
            *centre = (*centre + self.frames[symbol.frame].corner).round();
        }
        for port in &mut self.ports {
            port.place = port.place + self.frames[port.frame].corner;
        }
        for wire in &mut self.wires {
            let label = wire.label.iter_mut().map(|(_, foot)| foot);
            for place in wire.curves.iter_mut().flatten().chain(label) {
                *place = *place + self.frames[wire.frame].corner;
            }
        }
    }
}
