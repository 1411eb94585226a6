//! Cuts edges into wires at the borders of frames, and decides which way each wire runs.
//!
//! It goes from the outside in, since the side of a port follows from the way of the wire outside it.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::rank::{self, Arc};
use super::{Anchor, Drawing, PlacedFrame, Port, Side, Wire};
use crate::figure::{Edge, Figure, LABEL_WIDTH, Line};
use crate::geometry::{Point, Rect};
use crate::text;

/// A node that serves more boxes than this is tied to them only by the names at their ports.
const MOST_SERVED: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Item {
    Symbol(usize),
    Frame(usize),
    /// A port of the frame that is being laid out.
    Port(usize),
}

/// An index into a plan's items, with the port if that item is a box.
pub type End = (usize, Option<usize>);

/// A wire between two items.
#[derive(Debug)]
pub struct Link {
    pub wire: usize,
    pub left: End,
    pub right: End,
    /// Whether the wire runs from right to left.
    pub backward: bool,
}

/// What lies directly in one frame.
#[derive(Debug, Default)]
pub struct Plan {
    pub items: Vec<Item>,
    pub links: Vec<Link>,
    /// The wires from a symbol to itself.
    pub loops: BTreeMap<usize, Vec<usize>>,
}

/// The part of an edge that lies in one frame, with the ports by which it comes and goes.
#[derive(Clone, Copy)]
struct Strand {
    edge: usize,
    ports: [Option<usize>; 2],
    /// Its place among the edge's strands.
    order: isize,
}

struct Planner<'a> {
    figure: &'a Figure,
    drawing: Drawing,
    plans: Vec<Plan>,
    /// The index of each item in its own plan.
    indices: HashMap<Item, usize>,
    strands: Vec<Vec<Strand>>,
    /// By frame, far node, side, the end of the edge that lies inside, and kind of line.
    ports: HashMap<(usize, usize, Side, usize, Line), usize>,
    routes: Vec<BTreeMap<isize, usize>>,
}

pub fn plan(figure: &Figure) -> (Vec<Plan>, Drawing) {
    let mut planner = Planner {
        figure,
        drawing: Drawing {
            frames: vec![PlacedFrame::default(); figure.frames.len()],
            symbols: vec![Point::default(); figure.symbols.len()],
            rooms: vec![Rect::default(); figure.symbols.len()],
            ..Drawing::default()
        },
        plans: figure.frames.iter().map(|_| Plan::default()).collect(),
        indices: HashMap::new(),
        strands: vec![Vec::new(); figure.frames.len()],
        ports: HashMap::new(),
        routes: vec![BTreeMap::new(); figure.edges.len()],
    };
    for (index, symbol) in figure.symbols.iter().enumerate() {
        planner.add_item(symbol.frame, Item::Symbol(index));
    }
    for (index, frame) in figure.frames.iter().enumerate().skip(1) {
        planner.add_item(frame.parent, Item::Frame(index));
    }
    for (index, edge) in figure.edges.iter().enumerate() {
        planner.strands[common_frame(figure, edge)].push(Strand { edge: index, ports: [None; 2], order: 0 });
    }
    (0..figure.frames.len()).for_each(|frame| planner.plan_frame(frame));
    planner.drawing.routes = planner.routes.into_iter().map(|route| route.into_values().collect()).collect();
    (planner.plans, planner.drawing)
}

fn common_frame(figure: &Figure, edge: &Edge) -> usize {
    let (mut first, mut second) = (figure.symbols[edge.from].frame, figure.symbols[edge.to].frame);
    while first != second {
        let later = if first > second { &mut first } else { &mut second };
        *later = figure.frames[*later].parent;
    }
    first
}

/// The end beside which an edge's label stands, and the other one.
fn near_and_far(figure: &Figure, edge: &Edge) -> (usize, usize) {
    let closeness = |end: usize| {
        let symbol = &figure.symbols[end];
        let distance =
            (symbol.written.source != edge.written.source, symbol.written.start.abs_diff(edge.written.start));
        (figure.frames[symbol.frame].depth, std::cmp::Reverse(distance))
    };
    if closeness(edge.from) >= closeness(edge.to) { (edge.from, edge.to) } else { (edge.to, edge.from) }
}

impl Planner<'_> {
    fn add_item(&mut self, frame: usize, item: Item) {
        self.indices.insert(item, self.plans[frame].items.len());
        self.plans[frame].items.push(item);
    }

    fn plan_frame(&mut self, frame: usize) {
        let strands = std::mem::take(&mut self.strands[frame]);
        let ends: Vec<_> =
            strands.iter().map(|strand| [0, 1].map(|end| self.item_at(frame, strand, end))).collect();
        let hubs = hubs(&ends);
        let is_left_out = |ends: &[Item; 2]| served(ends).is_some_and(|(hub, _)| hubs.contains(&hub));

        let drawn = strands.iter().zip(&ends).filter(|(_, ends)| !is_left_out(ends));
        let mut arcs: Vec<Arc> = drawn
            .filter(|(_, ends)| !ends.iter().any(|item| matches!(item, Item::Port(_))))
            .map(|(strand, ends)| self.arc(*ends, self.figure.edges[strand.edge].line))
            .collect();
        let pools = self.instance_pools(frame);
        arcs.extend(pools.iter().map(|&ends| self.arc(ends, Line::Instances)));
        let sequence = rank::sequence(self.plans[frame].items.len(), &arcs);

        let mut shared = HashMap::new();
        for (strand, &items) in strands.iter().zip(&ends) {
            let backward = !is_left_out(&items) && self.runs_backward(items, &sequence);
            let ends =
                [0, 1].map(|end| (self.indices[&items[end]], self.enter(items[end], strand, end, backward)));
            if !is_left_out(&items) {
                self.lay(frame, strand, ends, backward, &mut shared);
            }
        }
        for items in pools {
            let ends = items.map(|item| (self.indices[&item], None));
            let wire = self.add_wire(frame, Line::Instances, ends);
            self.link(frame, wire, ends, self.runs_backward(items, &sequence));
        }
    }

    /// Each instance pool of this frame, with its box.
    fn instance_pools(&self, frame: usize) -> Vec<[Item; 2]> {
        let with_pool = |&item: &Item| match item {
            Item::Frame(inner) => Some([Item::Symbol(self.figure.frames[inner].pool?), item]),
            _ => None,
        };
        self.plans[frame].items.iter().filter_map(with_pool).collect()
    }

    fn arc(&self, [from, to]: [Item; 2], line: Line) -> Arc {
        Arc { from: self.indices[&from], to: self.indices[&to], strong: line.carries() }
    }

    /// The item of this frame at which a strand starts (0) or ends (1).
    fn item_at(&self, frame: usize, strand: &Strand, end: usize) -> Item {
        if let Some(port) = strand.ports[end] {
            return Item::Port(port);
        }
        let edge = &self.figure.edges[strand.edge];
        let symbol = [edge.from, edge.to][end];
        let (mut item, mut holder) = (Item::Symbol(symbol), self.figure.symbols[symbol].frame);
        while holder != frame {
            (item, holder) = (Item::Frame(holder), self.figure.frames[holder].parent);
        }
        item
    }

    fn runs_backward(&self, items: [Item; 2], sequence: &[usize]) -> bool {
        match items {
            [Item::Port(port), _] => self.drawing.ports[port].side == Side::Right,
            [_, Item::Port(port)] => self.drawing.ports[port].side == Side::Left,
            [from, to] => sequence[self.indices[&from]] > sequence[self.indices[&to]],
        }
    }

    /// If the item is a box, continues the strand inside it and gives the port.
    fn enter(&mut self, item: Item, strand: &Strand, end: usize, backward: bool) -> Option<usize> {
        let Item::Frame(frame) = item else { return None };
        let edge = &self.figure.edges[strand.edge];
        let (near, far) = near_and_far(self.figure, edge);
        let side = if (end == 1) != backward { Side::Left } else { Side::Right };
        let fresh = self.drawing.ports.len();
        let port = *self.ports.entry((frame, far, side, end, edge.line)).or_insert(fresh);
        if port == fresh {
            let leads_out = [edge.from, edge.to][end] == near;
            let label =
                if leads_out { text::shorten(&self.figure.symbols[far].path, 28) } else { String::new() };
            let (inner, outer) = if end == 0 { (edge.from, edge.to) } else { (edge.to, edge.from) };
            self.drawing.ports.push(Port { frame, side, label, place: Point::default(), inner, outer });
            self.add_item(frame, Item::Port(port));
        }
        let (ports, step) = if end == 0 { ([None, Some(port)], -1) } else { ([Some(port), None], 1) };
        self.strands[frame].push(Strand { edge: strand.edge, ports, order: strand.order + step });
        Some(port)
    }

    /// Gives a strand a wire: its own where its label stands, and elsewhere one that it may share.
    fn lay(
        &mut self,
        frame: usize,
        strand: &Strand,
        ends: [End; 2],
        backward: bool,
        shared: &mut HashMap<[End; 2], usize>,
    ) {
        let edge = &self.figure.edges[strand.edge];
        let bears_label = self.figure.symbols[near_and_far(self.figure, edge).0].frame == frame;
        let fresh = self.drawing.wires.len();
        let wire = if bears_label { fresh } else { *shared.entry(ends).or_insert(fresh) };
        if wire == fresh {
            self.add_wire(frame, edge.line, ends);
            self.drawing.wires[wire].has_arrow = ends[1].1.is_none();
            self.drawing.wires[wire].label = bears_label.then_some((strand.edge, Point::default()));
            if edge.from == edge.to {
                self.plans[frame].loops.entry(edge.from).or_default().push(wire);
            } else {
                self.link(frame, wire, ends, backward);
            }
        }
        self.drawing.wires[wire].edges.push(strand.edge);
        self.routes[strand.edge].insert(strand.order, wire);
    }

    fn add_wire(&mut self, frame: usize, line: Line, ends: [End; 2]) -> usize {
        let ends = ends.map(|(item, port)| match (self.plans[frame].items[item], port) {
            (_, Some(port)) | (Item::Port(port), None) => Anchor::Port(port),
            (Item::Symbol(symbol), None) => Anchor::Symbol(symbol),
            (Item::Frame(frame), None) => Anchor::Frame(frame),
        });
        let wire = Wire {
            frame,
            line,
            ends,
            edges: Vec::new(),
            curves: Vec::new(),
            has_arrow: false,
            label: None,
            label_width: LABEL_WIDTH,
        };
        self.drawing.wires.push(wire);
        self.drawing.wires.len() - 1
    }

    fn link(&mut self, frame: usize, wire: usize, [from, to]: [End; 2], backward: bool) {
        let (left, right) = if backward { (to, from) } else { (from, to) };
        self.plans[frame].links.push(Link { wire, left, right, backward });
    }
}

/// The item that is not a box, and the box, if the ends are one of each.
fn served(ends: &[Item; 2]) -> Option<(Item, usize)> {
    match *ends {
        [Item::Frame(_), Item::Frame(_)] => None,
        [Item::Frame(frame), other] | [other, Item::Frame(frame)] => Some((other, frame)),
        _ => None,
    }
}

fn hubs(ends: &[[Item; 2]]) -> BTreeSet<Item> {
    let mut boxes: BTreeMap<Item, BTreeSet<usize>> = BTreeMap::new();
    for (item, frame) in ends.iter().filter_map(served) {
        boxes.entry(item).or_default().insert(frame);
    }
    boxes.into_iter().filter(|(_, boxes)| boxes.len() > MOST_SERVED).map(|(item, _)| item).collect()
}
