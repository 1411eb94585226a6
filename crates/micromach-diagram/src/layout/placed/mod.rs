//! Honours places, and keeps of the layered layout all that they leave undisturbed.
//!
//! So a model whose nodes are pinned where they stood looks as it did, and moving one changes only the wires
//! that end at it or that it lands on.

mod grid;
mod labels;
mod nodes;
mod obstacles;
mod routes;

use super::plan::Plan;
use super::{Anchor, Drawing, NOTES_GAP, PADDING, label_room};
use crate::figure::Figure;
use crate::geometry::{Point, Rect, Size, point, point_on};
use obstacles::Obstacles;

/// How far each part has moved from its place in the layered layout. A box that was fitted anew has no shift.
struct Shifts {
    symbols: Vec<Option<Point>>,
    frames: Vec<Option<Point>>,
}

impl Shifts {
    fn of(&self, drawing: &Drawing, anchor: Anchor) -> Option<Point> {
        match anchor {
            Anchor::Symbol(symbol) => self.symbols[symbol],
            Anchor::Port(port) => self.frames[drawing.ports[port].frame],
            Anchor::Frame(frame) => self.frames[frame],
        }
    }
}

pub fn rearrange(figure: &Figure, plans: &[Plan], drawing: &mut Drawing) {
    let shifts = nodes::settle(figure, plans, drawing);
    let mut obstacles = Obstacles::of(figure, drawing, &shifts);
    let (mut unrouted, mut unlabelled) = (Vec::new(), Vec::new());
    for index in 0..drawing.wires.len() {
        let [from, to] = drawing.wires[index].ends.map(|end| shifts.of(drawing, end));
        let Some(shift) = from.filter(|_| from == to) else {
            unrouted.push(index);
            continue;
        };
        let wire = &mut drawing.wires[index];
        let label = wire.label.iter_mut().map(|(_, foot)| foot);
        wire.curves.iter_mut().flatten().chain(label).for_each(|place| *place = *place + shift);
        let wire = &drawing.wires[index];
        let is_intact = shifts.frames[wire.frame].is_some();
        if !is_intact && wire.ends[0] != wire.ends[1] && obstacles.disturb(wire, shift) {
            unrouted.push(index);
            continue;
        }
        obstacles.add_wire(index, &wire.curves, Some(shift));
        let size = wire.label_size(figure);
        if let Some((_, foot)) = wire.label.filter(|_| size.width > 0.0) {
            let room = label_room(size) + foot;
            if obstacles.disturb_label(room, wire.frame, shift) {
                unlabelled.push(index);
            } else {
                obstacles.add_text(room, Some(shift));
            }
        }
    }
    routes::lay(figure, drawing, &mut obstacles, &unrouted);
    // A small label finds room more easily, so the large ones go first.
    unlabelled.extend(unrouted);
    unlabelled.sort_by_cached_key(|&index| -drawing.wires[index].label_size(figure).width as i64);
    obstacles.allow_for(unlabelled.len());
    for index in unlabelled {
        drawing.strain += labels::set(figure, index, &mut drawing.wires[index], &mut obstacles);
    }
    if shifts.frames[0].is_none() {
        fit_paper(figure, drawing);
    }
}

/// The whole picture holds its wires and labels too, and has its notes below them.
fn fit_paper(figure: &Figure, drawing: &mut Drawing) {
    let symbols = drawing.rooms.iter().zip(&drawing.symbols).map(|(&room, &centre)| room + centre);
    let boxes = drawing.frames[1..].iter().map(|frame| frame.rect());
    let curves = drawing.wires.iter().flat_map(|wire| &wire.curves);
    let bends = curves.flat_map(|&curve| (1..8).map(move |eighth| point_on(curve, f64::from(eighth) / 8.0)));
    let labels = drawing.wires.iter().filter_map(|it| Some(label_room(it.label_size(figure)) + it.label?.1));
    let content = symbols.chain(boxes).chain(bends.map(|it| Rect::between(it, it))).chain(labels);
    let content = content.reduce(Rect::union).unwrap_or_default();

    let (notes, paper) = (figure.frames[0].notes_size(), &mut drawing.frames[0]);
    paper.corner = (content.corner() - point(PADDING, PADDING)).round();
    paper.content_width = content.right + PADDING - paper.corner.x;
    paper.notes_top = content.bottom - paper.corner.y + if notes.height > 0.0 { NOTES_GAP } else { 0.0 };
    paper.size = Size {
        width: paper.content_width.max(notes.width + 2.0 * PADDING),
        height: paper.notes_top + notes.height + PADDING,
    };
}
