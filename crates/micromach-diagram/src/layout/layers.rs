//! The layered layout of one connected group of items.
//!
//! Items stand in the even layers. A connection has a small vertex of its own in each layer that it
//! crosses, and one of those makes room for its label.

use super::rank::{self, Arc};
use super::{Side, order, place};
use crate::geometry::{Point, Size, point};

/// A connection that crosses more layers than this goes straight from its label to its end.
const MOST_CROSSED: usize = 80;

/// The room that an item takes around its anchor.
#[derive(Clone, Copy, Debug, Default)]
pub struct Extent {
    pub width: f64,
    pub above: f64,
    pub below: f64,
}

/// Where a connection is attached: an item, and how far below its anchor.
pub type Attachment = (usize, f64);

#[derive(Debug)]
pub struct Connection {
    pub left: Attachment,
    pub right: Attachment,
    pub label: Size,
    pub strong: bool,
}

#[derive(Debug)]
pub struct Neighbour {
    pub vertex: usize,
    /// How far below the two anchors the connection is attached.
    pub here: f64,
    pub there: f64,
    /// How much it wants to be level.
    pub weight: f64,
}

#[derive(Debug, Default)]
pub struct Vertex {
    pub extent: Extent,
    pub is_item: bool,
    pub layer: usize,
    /// Those in the layer before, and those in the layer after.
    pub neighbours: [Vec<Neighbour>; 2],
    pub position: usize,
    pub y: f64,
}

/// Vertices have the indices of the items, followed by those of the connections.
#[derive(Debug, Default)]
pub struct Layers {
    pub vertices: Vec<Vertex>,
    pub layers: Vec<Vec<usize>>,
    /// The left and right edge of each layer.
    bounds: Vec<(f64, f64)>,
    /// The vertices of each connection, from left to right, and the one that bears its label.
    pub chains: Vec<(std::ops::Range<usize>, usize)>,
    pub size: Size,
}

impl Layers {
    pub fn new(extents: &[Extent], sides: &[Option<Side>], connections: &[Connection]) -> Self {
        let arcs = connections.iter().map(|it| Arc { from: it.left.0, to: it.right.0, strong: it.strong });
        let ranks = rank::ranks(sides, &arcs.collect::<Vec<_>>());
        let items = extents.iter().zip(ranks);
        let vertices = items.map(|(&extent, rank)| Vertex {
            extent,
            is_item: true,
            layer: 2 * rank,
            ..Vertex::default()
        });
        let mut layers = Self { vertices: vertices.collect(), ..Self::default() };
        connections.iter().for_each(|connection| layers.add_chain(connection));
        order::reduce_crossings(&mut layers);
        layers.size.height = place::assign_heights(&mut layers);
        layers.assign_bounds();
        layers
    }

    fn add_chain(&mut self, connection: &Connection) {
        let (first, end) =
            (self.vertices[connection.left.0].layer + 1, self.vertices[connection.right.0].layer);
        let is_direct = end - first > MOST_CROSSED;
        let label_layer = if is_direct { first } else { first + (end - first) / 4 * 2 };
        let (start, mut last) = (self.vertices.len(), connection.left);
        for layer in first..if is_direct { first + 1 } else { end } {
            let label = if layer == label_layer { connection.label } else { Size::default() };
            let extent = Extent { width: label.width, above: label.height, below: 0.0 };
            self.vertices.push(Vertex { extent, layer, ..Vertex::default() });
            let next = (self.vertices.len() - 1, 0.0);
            self.join(last, next, connection.strong);
            last = next;
        }
        if !is_direct {
            self.join(last, connection.right, connection.strong);
        }
        self.chains.push((start..self.vertices.len(), start + label_layer - first));
    }

    fn join(&mut self, (left, from): Attachment, (right, to): Attachment, strong: bool) {
        let is_inner = !self.vertices[left].is_item && !self.vertices[right].is_item;
        let weight = if is_inner { 6.0 } else { 1.0 } * if strong { 2.0 } else { 1.0 };
        self.vertices[left].neighbours[1].push(Neighbour { vertex: right, here: from, there: to, weight });
        self.vertices[right].neighbours[0].push(Neighbour { vertex: left, here: to, there: from, weight });
    }

    /// The gap before a layer grows with the steepest connection in it.
    fn assign_bounds(&mut self) {
        let mut x = 0.0;
        for layer in &self.layers {
            let vertices = layer.iter().map(|&vertex| &self.vertices[vertex]);
            let climbs = vertices.clone().flat_map(|vertex| {
                vertex.neighbours[0]
                    .iter()
                    .map(|it| (vertex.y + it.here - self.vertices[it.vertex].y - it.there).abs())
            });
            x += climbs.reduce(f64::max).map_or(0.0, |climb| (14.0 + 0.16 * climb).min(110.0));
            let width = vertices.map(|vertex| vertex.extent.width).fold(0.0, f64::max);
            self.bounds.push((x, x + width));
            x += width;
        }
        self.size.width = x;
    }

    /// The left and right edge of an item's layer.
    pub fn bounds(&self, vertex: usize) -> (f64, f64) {
        self.bounds[self.vertices[vertex].layer]
    }

    /// An item's anchor, which is in the middle of its layer.
    pub fn anchor(&self, vertex: usize) -> Point {
        let (left, right) = self.bounds(vertex);
        point((left + right) / 2.0, self.vertices[vertex].y)
    }

    /// The points that a connection passes between its two items, from left to right.
    pub fn waypoints(&self, connection: usize) -> Vec<Point> {
        let ends =
            |vertex: usize| <[f64; 2]>::from(self.bounds(vertex)).map(|x| point(x, self.vertices[vertex].y));
        self.chains[connection]
            .0
            .clone()
            .filter(|&vertex| !self.is_on_the_way(vertex))
            .flat_map(ends)
            .collect()
    }

    /// Whether a connection's vertex lies in a layer without width, where stopping would only make a kink.
    fn is_on_the_way(&self, vertex: usize) -> bool {
        let ((left, right), vertex) = (self.bounds(vertex), &self.vertices[vertex]);
        left == right && !vertex.neighbours[1].is_empty()
    }

    /// The point of a connection below its label.
    pub fn label_foot(&self, connection: usize) -> Point {
        self.anchor(self.chains[connection].1)
    }
}
