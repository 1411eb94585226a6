//! Gives everything in a figure its place.
//!
//! Each frame is laid out on its own, in layers from left to right, and is then one large item in
//! the frame around it. An edge crosses a border at a port, which it shares with the others that
//! lead to the same far node. That bundling is what keeps a model with many `ref`s readable.

mod frame;
mod layers;
mod order;
mod place;
mod plan;
mod rank;

use crate::figure::{Figure, Line};
use crate::geometry::{Curve, Point, Size};

/// The room between a frame's border and its contents.
pub const PADDING: f64 = 18.0;

/// A figure's places. Frames and symbols have the figure's indices.
#[derive(Debug, Default)]
pub struct Drawing {
    pub frames: Vec<PlacedFrame>,
    pub symbols: Vec<Point>,
    pub ports: Vec<Port>,
    pub wires: Vec<Wire>,
    /// The wires of each edge, from its origin to its target.
    pub routes: Vec<Vec<usize>>,
}

#[derive(Clone, Debug, Default)]
pub struct PlacedFrame {
    pub corner: Point,
    pub size: Size,
    /// From the corner.
    pub notes_top: f64,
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
}

/// The part of one or more edges that lies in one frame.
#[derive(Debug)]
pub struct Wire {
    pub frame: usize,
    pub line: Line,
    pub edges: Vec<usize>,
    pub curves: Vec<Curve>,
    pub has_arrow: bool,
    /// The edge whose label it bears, and the point on the wire below that label.
    pub label: Option<(usize, Point)>,
}

pub fn arrange(figure: &Figure) -> Drawing {
    let (plans, mut drawing) = plan::plan(figure);
    for (index, plan) in plans.iter().enumerate().rev() {
        frame::arrange(figure, index, plan, &mut drawing);
    }
    drawing.make_absolute(figure);
    drawing
}

impl Drawing {
    /// Until now, every place was counted from the corner of the frame around it.
    fn make_absolute(&mut self, figure: &Figure) {
        for (index, frame) in figure.frames.iter().enumerate().skip(1) {
            self.frames[index].corner = self.frames[index].corner + self.frames[frame.parent].corner;
        }
        for (centre, symbol) in self.symbols.iter_mut().zip(&figure.symbols) {
            *centre = *centre + self.frames[symbol.frame].corner;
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
