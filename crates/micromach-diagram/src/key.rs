//! The key to the notation, which is a figure like any other.

use crate::figure::{Edge, Figure, Frame, Line, Shape, Symbol};
use crate::geometry::point;
use crate::svg::{self, Purpose};

const COLUMNS: usize = 6;
const COLUMN_WIDTH: f64 = 132.0;
const ROW_HEIGHT: f64 = 96.0;

/// Every sign and line with its meaning, as an SVG element for a page that has [`STYLE`](crate::STYLE).
pub fn key_svg() -> String {
    let sign = |shape, name: &str, caption: &str| Symbol {
        shape,
        name: name.into(),
        caption: caption.into(),
        ..Symbol::default()
    };
    let pool =
        |name, caption, amount: &str| Symbol { amount: amount.into(), ..sign(Shape::Pool, name, caption) };
    let marked = |marks: &str, name, caption| Symbol { marks: marks.into(), ..pool(name, caption, "") };
    let mut symbols = vec![
        pool("pool", "holds an amount", "5"),
        sign(Shape::Source, "source", "gives without end"),
        sign(Shape::Drain, "drain", "takes without end"),
        sign(Shape::Converter, "converter", "pays, then delivers"),
        sign(Shape::Gate, "gate", "hands on"),
        Symbol { random: true, ..sign(Shape::Gate, "random gate", "hands on by lot") },
        sign(Shape::Delay, "delay", "holds for a while"),
        sign(Shape::Action, "action", "all or nothing"),
        sign(Shape::Choice, "choice", "a row of a table"),
        Symbol { amount: "ƒ".into(), ..sign(Shape::Register, "let", "a formula") },
        Symbol { heavy: true, ..pool("instance pool", "counts instances", "3") },
        sign(Shape::Closed, "box", "folded instance"),
        Symbol { double: true, ..pool("user", "the player fires it", "") },
        marked("*", "auto", "acts in every step"),
        marked("s", "start", "acts once"),
        marked("p", "push", "works its outputs"),
        marked("&", "all", "in full or not at all"),
        Symbol { members: vec![String::new(); 9], ..pool("family[…]", "in total", "Σ7") },
    ];
    let lines = [
        (Line::Flow, "rate", "flow", "moves resources"),
        (Line::Condition, "test", "condition", "only while true"),
        (Line::Trigger, "*", "trigger", "sets off the next"),
        (Line::Command, "rate", "command", "takes or gives"),
        (Line::Effect, "set", "effect", "sets, resets or runs"),
        (Line::Reading, "read by", "reading", "among neighbours"),
        (Line::Instances, "", "instances", "leads to their box"),
    ];
    let mut edges = Vec::new();
    for (line, label, name, caption) in lines {
        edges.push(Edge::new(symbols.len(), symbols.len() + 1, line, label.into(), String::new()));
        let ends = match line {
            Line::Flow | Line::Condition | Line::Trigger | Line::Reading => {
                [pool(name, caption, ""), pool("", "", "")]
            }
            Line::Command | Line::Effect => [sign(Shape::Action, name, caption), pool("", "", "")],
            Line::Instances => {
                [Symbol { heavy: true, ..pool(name, caption, "") }, sign(Shape::Closed, "box", "")]
            }
        };
        symbols.extend(ends);
    }
    for (index, symbol) in symbols.iter_mut().enumerate() {
        symbol.place =
            Some(point((index % COLUMNS) as f64 * COLUMN_WIDTH, (index / COLUMNS) as f64 * ROW_HEIGHT));
    }
    svg::write(&Figure { frames: vec![Frame::default()], symbols, edges }, Purpose::Key)
}
