//! Lays out one frame, whose inner frames have their sizes: its connected groups, packed in rows.

use std::collections::BTreeMap;

use super::layers::{Attachment, Connection, Extent, Layers};
use super::plan::{End, Item, Link, Plan};
use super::{Drawing, HEADING, NOTES_GAP, PADDING, Side};
use crate::figure::Figure;
use crate::geometry::{Point, Rect, Size, point, through};
use crate::text;

const GROUP_GAP: f64 = 32.0;
/// How high a wire from a node to itself rises.
const LOOP: f64 = 24.0;

/// Items that are connected, with their links.
#[derive(Default)]
pub struct Group<'a> {
    pub items: Vec<usize>,
    links: Vec<&'a Link>,
}

struct Arranger<'a> {
    figure: &'a Figure,
    plan: &'a Plan,
    drawing: &'a mut Drawing,
    /// The index of each item in its own group.
    local: Vec<usize>,
}

pub fn arrange(figure: &Figure, index: usize, plan: &Plan, drawing: &mut Drawing) {
    let (groups, local) = groups(plan);
    let mut arranger = Arranger { figure, plan, drawing, local };
    let layouts: Vec<_> = groups.iter().map(|group| arranger.lay_out(group)).collect();
    let has_ports = plan.items.iter().any(|item| matches!(item, Item::Port(_)));
    let (corners, content) = pack(&layouts, has_ports);

    let frame = &figure.frames[index];
    let top = if index == 0 { PADDING } else { HEADING };
    let notes = frame.notes_size();
    let notes_top = top + content.height + if frame.notes.is_empty() { 0.0 } else { NOTES_GAP };
    let size = Size {
        width: content.width.max(frame.heading_width()).max(notes.width).ceil() + 2.0 * PADDING,
        height: notes_top + notes.height + PADDING,
    };
    let placed = &mut arranger.drawing.frames[index];
    (placed.size, placed.notes_top, placed.content_width) = (size, notes_top, content.width + 2.0 * PADDING);

    for ((group, layers), corner) in groups.iter().zip(&layouts).zip(corners) {
        let corner = corner + point(PADDING, top);
        arranger.place_items(group, layers, corner, size.width);
        arranger.route_links(group, layers, corner);
    }
    plan.loops.iter().for_each(|(&symbol, wires)| arranger.route_loops(symbol, wires));
}

/// The connected groups, and each item's index in its group. All ports are in the first group.
pub fn groups(plan: &Plan) -> (Vec<Group<'_>>, Vec<usize>) {
    let mut linked = vec![Vec::new(); plan.items.len()];
    for link in &plan.links {
        linked[link.left.0].push(link.right.0);
        linked[link.right.0].push(link.left.0);
    }
    let ports = (0..plan.items.len()).filter(|&item| matches!(plan.items[item], Item::Port(_))).collect();
    let mut group_of = vec![None; plan.items.len()];
    let (mut groups, mut local) = (Vec::new(), vec![0; plan.items.len()]);
    for mut stack in std::iter::once(ports).chain((0..plan.items.len()).map(|item| vec![item])) {
        let mut group = Group::default();
        while let Some(item) = stack.pop() {
            if group_of[item].is_none() {
                group_of[item] = Some(groups.len());
                group.items.push(item);
                stack.extend(&linked[item]);
            }
        }
        group.items.sort_unstable();
        group.items.iter().enumerate().for_each(|(index, &item)| local[item] = index);
        groups.extend((!group.items.is_empty()).then_some(group));
    }
    for link in &plan.links {
        groups[group_of[link.left.0].unwrap_or(0)].links.push(link);
    }
    (groups, local)
}

/// Corners in rows that make about the shape of a screen. A group with ports has its row to itself.
fn pack(layouts: &[Layers], has_ports: bool) -> (Vec<Point>, Size) {
    let area: f64 = layouts.iter().map(|it| (it.size.width + GROUP_GAP) * (it.size.height + GROUP_GAP)).sum();
    let limit = layouts.iter().map(|it| it.size.width).fold((area * 1.9).sqrt(), f64::max);
    let (mut next, mut whole, mut corners) = (Point::default(), Size::default(), Vec::new());
    for (index, Layers { size, .. }) in layouts.iter().enumerate() {
        if index > 0 && (next.x + size.width > limit || (has_ports && index == 1)) {
            next = point(0.0, whole.height + GROUP_GAP);
        }
        corners.push(next);
        whole = Size {
            width: whole.width.max(next.x + size.width),
            height: whole.height.max(next.y + size.height),
        };
        next.x += size.width + GROUP_GAP;
    }
    (corners, whole)
}

impl Arranger<'_> {
    fn lay_out(&self, group: &Group<'_>) -> Layers {
        let items = group.items.iter().map(|&item| self.plan.items[item]);
        let extents: Vec<_> = items.clone().map(|item| self.extent(item)).collect();
        let side =
            |item| if let Item::Port(port) = item { Some(self.drawing.ports[port].side) } else { None };
        let connections = group.links.iter().map(|link| Connection {
            left: self.attachment(link.left),
            right: self.attachment(link.right),
            label: self.label_size(link.wire),
            strong: self.drawing.wires[link.wire].line.carries(),
        });
        Layers::new(&extents, &items.map(side).collect::<Vec<_>>(), &connections.collect::<Vec<_>>())
    }

    fn label_size(&self, wire: usize) -> Size {
        self.drawing.wires[wire].label_size(self.figure)
    }

    /// A symbol's anchor is its centre, and a box's the middle of its top.
    fn extent(&self, item: Item) -> Extent {
        match item {
            Item::Symbol(index) => self.symbol_extent(index),
            Item::Frame(frame) => {
                let size = self.drawing.frames[frame].size;
                Extent { width: size.width, above: 0.0, below: size.height + 8.0 }
            }
            Item::Port(port) => {
                let label = &self.drawing.ports[port].label;
                let above = if label.is_empty() { 0.0 } else { 12.0 };
                Extent { width: (text::LABEL.width(label) - PADDING).max(0.0), above, below: -8.0 }
            }
        }
    }

    fn symbol_extent(&self, index: usize) -> Extent {
        let (symbol, outline) = (&self.figure.symbols[index], self.figure.symbols[index].outline());
        let mut extent =
            Extent { width: outline.width, above: outline.height / 2.0, below: outline.height / 2.0 };
        if let Some(lettering) = symbol.lettering() {
            extent.width = extent.width.max(lettering.size().width);
            (extent.above, extent.below) = (extent.above + 8.0, lettering.bottom);
        }
        for &wire in self.plan.loops.get(&index).into_iter().flatten() {
            let label = self.label_size(wire);
            (extent.width, extent.above) =
                (extent.width.max(label.width), extent.above + LOOP + label.height);
        }
        extent
    }

    fn attachment(&self, (item, port): End) -> Attachment {
        let below = match (self.plan.items[item], port) {
            (_, Some(port)) => self.drawing.ports[port].place.y,
            (Item::Frame(_), None) => HEADING / 2.0,
            _ => 0.0,
        };
        (self.local[item], below)
    }

    fn place_items(&mut self, group: &Group<'_>, layers: &Layers, corner: Point, frame_width: f64) {
        for (local, &item) in group.items.iter().enumerate() {
            let anchor = corner + layers.anchor(local);
            match self.plan.items[item] {
                Item::Symbol(symbol) => {
                    let Extent { width, above, below } = layers.vertices[local].extent;
                    self.drawing.symbols[symbol] = anchor;
                    self.drawing.rooms[symbol] =
                        Rect::between(point(-width / 2.0, -above), point(width / 2.0, below));
                }
                Item::Frame(frame) => {
                    let frame = &mut self.drawing.frames[frame];
                    frame.corner = anchor + point(-frame.size.width / 2.0, 0.0);
                }
                Item::Port(port) => {
                    let port = &mut self.drawing.ports[port];
                    port.place = point(if port.side == Side::Left { 0.0 } else { frame_width }, anchor.y);
                }
            }
        }
    }

    fn route_links(&mut self, group: &Group<'_>, layers: &Layers, corner: Point) {
        let mut routes: Vec<Vec<Point>> = (0..group.links.len())
            .map(|index| layers.waypoints(index).into_iter().map(|place| corner + place).collect())
            .collect();
        for side in [Side::Left, Side::Right] {
            // The links that arrive at one end, from the highest down.
            let mut fans: BTreeMap<End, Vec<usize>> = BTreeMap::new();
            for (index, link) in group.links.iter().enumerate() {
                fans.entry(if side == Side::Left { link.right } else { link.left }).or_default().push(index);
            }
            for (end, mut fan) in fans {
                let height = |index: &usize| routes[*index].last().map_or(0.0, |place| place.y);
                fan.sort_by(|first, second| height(first).total_cmp(&height(second)));
                let (left, right) = layers.bounds(self.local[end.0]);
                let layer_edge = corner.x + if side == Side::Left { left } else { right };
                for (nth, &index) in fan.iter().enumerate() {
                    routes[index].extend(self.approach(end, side, layer_edge, (nth, fan.len())));
                }
            }
            routes.iter_mut().for_each(|route| route.reverse());
        }
        for (index, (link, mut route)) in group.links.iter().zip(routes).enumerate() {
            if link.backward {
                route.reverse();
            }
            let wire = &mut self.drawing.wires[link.wire];
            wire.curves = through(&route);
            wire.label = wire.label.map(|(edge, _)| (edge, corner + layers.label_foot(index)));
        }
    }

    /// The last, level stretch of the `nth` of `count` wires that arrive at one side of an item.
    fn approach(&self, end: End, side: Side, layer_edge: f64, (nth, count): (usize, usize)) -> [Point; 2] {
        let outward = if side == Side::Left { -1.0 } else { 1.0 };
        let tip = match self.plan.items[end.0] {
            Item::Symbol(index) => {
                let symbol = &self.figure.symbols[index];
                let spacing = (0.66 * symbol.outline().height / count as f64).min(9.0);
                let below = (nth as f64 - (count - 1) as f64 / 2.0) * spacing;
                self.drawing.symbols[index] + point(outward * (symbol.reach(below) + 2.0), below)
            }
            Item::Frame(frame) => {
                let frame = &self.drawing.frames[frame];
                frame.corner
                    + point(if side == Side::Left { 0.0 } else { frame.size.width }, self.attachment(end).1)
            }
            Item::Port(port) => self.drawing.ports[port].place + point(outward * 4.0, 0.0),
        };
        // An arrowhead needs a level stretch to sit on.
        let start = outward * (outward * layer_edge).max(outward * tip.x + 6.0);
        [point(start, tip.y), tip]
    }

    fn route_loops(&mut self, symbol: usize, wires: &[usize]) {
        let top = self.drawing.symbols[symbol]
            + point(0.0, 1.0 - self.figure.symbols[symbol].outline().height / 2.0);
        let mut rise = 0.0;
        for &index in wires {
            rise += LOOP;
            let (label, wire) = (self.label_size(index), &mut self.drawing.wires[index]);
            let (spread, control) = (10.0 + rise / 2.0, -rise * 4.0 / 3.0);
            wire.curves = vec![
                [(-7.0, 0.0), (-spread, control), (spread, control), (7.0, 0.0)]
                    .map(|(x, y)| top + point(x, y)),
            ];
            wire.label = wire.label.map(|(edge, _)| (edge, top + point(0.0, -rise)));
            rise += label.height;
        }
    }
}
