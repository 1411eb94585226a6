//! Draws each closed frame as one sign, at which the edges of its members end.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use crate::figure::{Edge, Figure, Frame, Line, Row, Shape, Symbol};
use crate::text::shorten;

/// A closed box shows the values of so many of its pools.
const MOST_ROWS: usize = 3;

/// What becomes of a frame.
#[derive(Clone, Copy)]
enum Fate {
    /// It has this index.
    Open(usize),
    /// It is, or lies in, the closed box that has this index among the symbols.
    Shut(usize),
}

pub fn close(whole: Figure) -> Figure {
    let mut figure = Figure { frames: Vec::new(), symbols: Vec::new(), edges: Vec::new() };
    let (mut fates, mut pools) = (Vec::new(), Vec::new());
    for mut frame in whole.frames {
        let notes = || frame.notes.iter().flat_map(|note| note.members.iter().cloned());
        fates.push(match fates.get(frame.parent).copied().unwrap_or(Fate::Open(0)) {
            Fate::Shut(sign) => {
                figure.symbols[sign].members.extend(notes());
                Fate::Shut(sign)
            }
            Fate::Open(parent) if frame.is_closed => {
                pools.extend(frame.pool.map(|pool| (pool, figure.symbols.len())));
                figure.symbols.push(Symbol { frame: parent, members: notes().collect(), ..sign(&frame) });
                Fate::Shut(figure.symbols.len() - 1)
            }
            Fate::Open(parent) => {
                frame.parent = parent;
                figure.frames.push(frame);
                Fate::Open(figure.frames.len() - 1)
            }
        });
    }

    let boxes = figure.symbols.len();
    let mut index_of = Vec::new();
    for symbol in whole.symbols {
        index_of.push(match fates[symbol.frame] {
            Fate::Open(frame) => {
                figure.symbols.push(Symbol { frame, ..symbol });
                figure.symbols.len() - 1
            }
            Fate::Shut(sign) => {
                enclose(&mut figure.symbols[sign], symbol);
                sign
            }
        });
    }
    figure.frames.iter_mut().for_each(|frame| frame.pool = frame.pool.map(|pool| index_of[pool]));

    let mut merged: HashMap<_, usize> = HashMap::new();
    for edge in whole.edges {
        let edge = Edge { from: index_of[edge.from], to: index_of[edge.to], ..edge };
        if edge.from.min(edge.to) >= boxes {
            figure.edges.push(edge);
        } else if edge.from == edge.to {
            figure.symbols[edge.from].inner_edges.push(edge);
        } else {
            match merged.entry((edge.from, edge.to, edge.line)) {
                Entry::Occupied(first) => figure.edges[*first.get()].absorb(edge),
                Entry::Vacant(slot) => {
                    slot.insert(figure.edges.len());
                    figure.edges.push(Edge { is_summed_up: true, ..edge });
                }
            }
        }
    }
    for (pool, sign) in pools {
        figure.edges.push(Edge::new(index_of[pool], sign, Line::Instances, String::new(), String::new()));
    }
    figure
}

fn sign(frame: &Frame) -> Symbol {
    Symbol {
        shape: Shape::Closed,
        name: frame.name.clone(),
        path: frame.key.clone(),
        description: format!("{} : {}, folded", frame.name, frame.subtitle()),
        caption: frame.subtitle(),
        folded_by: Some(frame.key.clone()),
        ..Symbol::default()
    }
}

fn enclose(sign: &mut Symbol, member: Symbol) {
    let is_telling =
        member.shape == Shape::Pool && member.name != "self" && !member.caption.contains("timer");
    if is_telling && sign.rows.len() < MOST_ROWS {
        let name = member.path.strip_prefix(sign.path.trim_end_matches('…')).unwrap_or(&member.name);
        sign.rows.push(Row { name: shorten(name, 16), path: member.path, members: member.members.clone() });
    }
    sign.members.extend(member.members.into_iter().filter(|path| !path.is_empty()));
}
