//! Draws a model in Machinations notation, laid out with no outside program.
//!
//! The same model always gives the same picture.
//!
//! ```
//! use micromach::{Program, Source};
//!
//! let program = Program::compile(&[Source::new("mine.mm", "auto source mine  pool gold  mine -3-> gold")])?;
//! assert!(micromach_diagram::svg(&program)?.contains(">gold</text>"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod commands;
mod dot;
mod families;
mod figure;
mod geometry;
mod layout;
mod model;
mod svg;
mod text;

use std::fmt;

use micromach::Program;

use figure::{Edge, Figure, Frame, Line, Shape, Symbol};
use svg::Purpose;

/// The style sheet that [`svg`] embeds, and that a page which shows [`live_svg`] must supply.
pub const STYLE: &str = include_str!("style.css");

/// Nobody could read a larger diagram, and few programs could show it.
const MOST_PARTS: usize = 50_000;

/// A model with too many nodes, edges and instances to draw.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TooLarge {
    parts: usize,
}

impl fmt::Display for TooLarge {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts = self.parts;
        write!(
            out,
            "the model is too large to draw: it has {parts} nodes, edges and instances, and the limit is {MOST_PARTS}"
        )
    }
}

impl std::error::Error for TooLarge {}

/// A model as a self-contained SVG file.
///
/// # Errors
/// If it is too large to lay out.
pub fn svg(program: &Program) -> Result<String, TooLarge> {
    draw(program, Purpose::File)
}

/// A model as an SVG element for a page to animate, without its style sheet.
///
/// Groups carry `data-path` (a node, `let` or assertion), `data-flows`, `data-conditions` or
/// `data-triggers` (indices in the program's graph), or `data-commands` or `data-effects` (the indices of
/// two nodes, as `3-7`). The sign of a large family lists their paths in `data-members`. An element with
/// `data-route` holds the whole way of the edges in its `data-index`, as eight numbers for each cubic curve.
///
/// # Errors
/// As [`svg`].
pub fn live_svg(program: &Program) -> Result<String, TooLarge> {
    draw(program, Purpose::Page)
}

fn draw(program: &Program, purpose: Purpose) -> Result<String, TooLarge> {
    let figure = model::figure(program);
    let notes: usize = figure.frames.iter().map(|frame| frame.notes.len()).sum();
    match figure.frames.len() - 1 + figure.symbols.len() + notes + figure.edges.len() {
        parts if parts > MOST_PARTS => Err(TooLarge { parts }),
        _ => Ok(svg::write(&figure, purpose)),
    }
}

/// A model in Graphviz's language.
pub fn dot(program: &Program) -> String {
    dot::write(&model::figure(program))
}

/// A state of a [`digraph_svg`].
#[derive(Clone, Debug, Default)]
pub struct State {
    /// Its text, which may have several lines.
    pub label: String,
    /// Whether play starts here, which gives it a heavy outline.
    pub is_first: bool,
    /// Whether play ends here, which gives it a double outline.
    pub is_final: bool,
}

/// A transition of a [`digraph_svg`].
#[derive(Clone, Debug, Default)]
pub struct Transition {
    /// The index of the state that it leaves.
    pub from: usize,
    /// The index of the state that it enters.
    pub to: usize,
    /// Its text, which may be empty.
    pub label: String,
}

/// A plain labelled graph as a self-contained SVG file. It reads from left to right, from the first state on.
///
/// # Panics
/// If a transition names a state that is not there.
pub fn digraph_svg(states: &[State], transitions: &[Transition]) -> String {
    let symbols = states.iter().map(|state| Symbol {
        shape: Shape::State,
        name: state.label.clone(),
        heavy: state.is_first,
        double: state.is_final,
        ..Symbol::default()
    });
    let edges = transitions.iter().enumerate().map(|(index, transition)| Edge {
        from: transition.from,
        to: transition.to,
        line: Line::Flow,
        label: transition.label.clone(),
        keys: vec![index.to_string()],
        written_at: (0, 0),
    });
    let figure =
        Figure { frames: vec![Frame::default()], symbols: symbols.collect(), edges: edges.collect() };
    svg::write(&figure, Purpose::File)
}
