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

mod closing;
mod connections;
mod dot;
mod families;
mod figure;
mod geometry;
mod key;
mod layout;
mod model;
mod neighbours;
mod packing;
mod places;
mod readings;
mod signs;
mod svg;
mod text;
mod view;

use std::fmt;

use micromach::Program;

use figure::{Edge, Figure, Frame, Line, Shape, Symbol};
pub use key::key_svg;
use svg::Purpose;
pub use view::{Fold, FoldKind, View};

/// The style sheet that [`svg`] embeds, and that a page which shows a [`Picture`] must supply.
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

/// A model as a self-contained SVG file. Nodes that have [places](micromach_edit::places) are drawn there.
///
/// # Errors
/// If it is too large to lay out.
pub fn svg(program: &Program) -> Result<String, TooLarge> {
    draw(program, model::figure(program, &View::default()).0, Purpose::File)
}

/// One view of a model, for a page to animate.
#[derive(Debug)]
pub struct Picture {
    /// An SVG element without its style sheet. Its `viewBox` is in the units of places, and may start anywhere.
    ///
    /// | attribute | on | holds |
    /// |---|---|---|
    /// | `data-placed` | the `svg` | nothing: some node has a place |
    /// | `data-path` | node, note, row of a closed box | its path, which has a `…` if it is folded |
    /// | `data-members` | the same, if folded | the paths that it stands for |
    /// | `data-x`, `data-y` | node | its centre, in whole numbers |
    /// | `data-written` | node, note, edge | the index of its source, and its first and last byte plus one: of the name of a node or `let`, and else of the statement |
    /// | `data-label` | flow, condition | the same of its label, which may be empty |
    /// | `data-merged` | edge | nothing: it stands for further statements |
    /// | `data-from`, `data-to` | edge | the paths of its ends |
    /// | `data-flows`, `data-conditions`, `data-triggers` | edge, closed box | indices in the program's graph |
    /// | `data-commands`, `data-effects` | the same | the indices of two nodes, as `3-7` |
    /// | `data-route` | an element of its own | the whole way of the edges in its `data-index`, as eight numbers for each cubic curve |
    /// | `data-box`, `data-fold`, `data-unfold` | open box, its button, folded sign | a key of [`View::folds`] |
    ///
    /// A line that several edges share on their way into a box tells neither its ends nor where it is written.
    /// Nor does an arrow from what a formula reads, as it is no statement.
    pub svg: Result<String, TooLarge>,
    /// The families, definitions and boxes in it, unless it is a neighbourhood.
    pub folds: Vec<Fold>,
    /// If it is a neighbourhood, which heeds no places: how many neighbours were too many to draw.
    pub neighbours_left_out: Option<usize>,
}

/// Draws a view of a model.
pub fn picture(program: &Program, view: &View) -> Picture {
    match view.only_neighbours.then(|| model::neighbourhood(program, view)).flatten() {
        Some((figure, left_out)) => Picture {
            svg: write(&figure, Purpose::Page),
            folds: Vec::new(),
            neighbours_left_out: Some(left_out),
        },
        None => {
            let (figure, folds) = model::figure(program, view);
            Picture {
                svg: draw(program, closing::close(figure), Purpose::Page),
                folds,
                neighbours_left_out: None,
            }
        }
    }
}

fn draw(program: &Program, mut figure: Figure, purpose: Purpose) -> Result<String, TooLarge> {
    places::apply(&places::read(program), &mut figure);
    packing::pack(&mut figure);
    write(&figure, purpose)
}

fn write(figure: &Figure, purpose: Purpose) -> Result<String, TooLarge> {
    match figure.parts() {
        parts if parts > MOST_PARTS => Err(TooLarge { parts }),
        _ => Ok(svg::write(figure, purpose)),
    }
}

/// A model in Graphviz's language.
pub fn dot(program: &Program) -> String {
    dot::write(&model::figure(program, &View::default()).0)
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
    let edges = transitions
        .iter()
        .enumerate()
        .map(|(index, it)| Edge::new(it.from, it.to, Line::Flow, it.label.clone(), index.to_string()));
    let figure =
        Figure { frames: vec![Frame::default()], symbols: symbols.collect(), edges: edges.collect() };
    svg::write(&figure, Purpose::File)
}
