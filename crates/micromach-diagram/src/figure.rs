//! What is to be drawn, before it has a place.

use micromach::tooling::graph::Span;

use crate::geometry::{Point, Rect, Size, point};
use crate::text;

/// Half the width of a node's sign.
pub const RADIUS: f64 = 21.0;

/// How many letters a line of a label has, where there is room.
pub const LABEL_WIDTH: usize = 22;

/// An arrow that stands for several lists so many of their labels.
const MOST_LABELS: usize = 3;

/// Symbols in nested frames, and the edges between them.
#[derive(Debug)]
pub struct Figure {
    /// The whole picture first; a frame comes after the one around it.
    pub frames: Vec<Frame>,
    pub symbols: Vec<Symbol>,
    pub edges: Vec<Edge>,
}

/// The top level, or the box of an instance.
#[derive(Debug, Default)]
pub struct Frame {
    pub parent: usize,
    pub depth: usize,
    pub name: String,
    pub definition: String,
    /// The instance pool whose instances the box stands for.
    pub pool: Option<usize>,
    /// How many declared instances or instance pools it stands for.
    pub copies: usize,
    /// The key of the fold that draws it as one sign, and whether that is folded.
    pub key: String,
    pub is_closed: bool,
    /// The key of the fold that has gathered several instances in it.
    pub gathered_by: Option<String>,
    pub notes: Vec<Note>,
}

/// A `let`, assertion or `end`, listed at the foot of its frame.
#[derive(Debug)]
pub struct Note {
    pub keyword: &'static str,
    pub text: String,
    pub path: String,
    /// The paths that it stands for: its own, or those of a family.
    pub members: Vec<String>,
    pub written: Span,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Shape {
    #[default]
    Pool,
    Source,
    Drain,
    Gate,
    Converter,
    Delay,
    Choice,
    Action,
    /// A `let` that has a place or an arrow.
    Register,
    /// A box with its name inside.
    State,
    /// A frame that is folded into one sign.
    Closed,
}

/// A pool whose value a closed box shows.
#[derive(Debug)]
pub struct Row {
    pub name: String,
    pub path: String,
    pub members: Vec<String>,
}

#[derive(Debug, Default)]
pub struct Symbol {
    pub frame: usize,
    pub shape: Shape,
    pub name: String,
    pub path: String,
    /// The paths of the nodes that it stands for: its own, or those of a family.
    pub members: Vec<String>,
    /// The declaration in words, for a tooltip.
    pub description: String,
    /// The first amount.
    pub amount: String,
    /// Small print below the name, such as `max 3`.
    pub caption: String,
    /// `*`, `s`, `p` and `&`.
    pub marks: String,
    pub double: bool,
    pub heavy: bool,
    pub random: bool,
    pub takes_arguments: bool,
    /// Its name in its declaration.
    pub written: Span,
    /// Where its centre must be.
    pub place: Option<Point>,
    /// Where the model's text has it, or the middle of its members.
    pub wish: Option<Point>,
    /// The key of the fold that has made it stand for several nodes.
    pub folded_by: Option<String>,
    /// Whether only its neighbours are drawn.
    pub is_centre: bool,
    pub rows: Vec<Row>,
    /// The edges that have both ends in a closed box.
    pub inner_edges: Vec<Edge>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Line {
    Flow,
    Condition,
    Trigger,
    /// What an action takes or gives.
    Command,
    /// What an action sets, resets or runs.
    Effect,
    /// From what a formula reads, in a neighbourhood.
    Reading,
    /// From an instance pool to the box of its instances.
    Instances,
}

#[derive(Debug)]
pub struct Edge {
    pub from: usize,
    pub to: usize,
    pub line: Line,
    pub labels: Vec<String>,
    /// For each edge that it stands for, the index among those of its kind; for a command, those of its two nodes.
    pub keys: Vec<String>,
    /// The first statement that it stands for, and where that has its label.
    pub written: Span,
    pub label_written: Option<Span>,
    /// Whether it stands for other statements too.
    pub is_merged: bool,
    /// Whether it ends at a closed box, where a long list of labels gives way to their number.
    pub is_summed_up: bool,
}

impl Line {
    pub fn name(self) -> &'static str {
        match self {
            Self::Flow => "flow",
            Self::Condition => "condition",
            Self::Trigger => "trigger",
            Self::Command => "command",
            Self::Effect => "effect",
            Self::Reading => "reading",
            Self::Instances => "instances",
        }
    }

    /// Whether resources travel along it.
    pub fn carries(self) -> bool {
        matches!(self, Self::Flow | Self::Command)
    }
}

impl Symbol {
    /// The size of its outline.
    pub fn outline(&self) -> Size {
        match self.shape {
            Shape::State => {
                let text = text::NAME.size(&self.name_lines());
                Size { width: text.width.max(16.0) + 24.0, height: text.height.max(16.0) + 18.0 }
            }
            Shape::Closed => {
                let heading = text::HEADING.size(&self.name_lines()).width + 14.0;
                let rows = self.rows.iter().map(|row| text::LABEL.width(&row.name) + 52.0);
                let width = rows.fold(heading.max(text::LABEL.width(&self.caption)), f64::max);
                Size { width: width.ceil() + 20.0, height: 46.0 + text::NAME.line * self.rows.len() as f64 }
            }
            _ => Size { width: 2.0 * RADIUS, height: 2.0 * RADIUS },
        }
    }

    /// Whether its text lies within its outline, and not below it.
    pub fn is_box(&self) -> bool {
        matches!(self.shape, Shape::State | Shape::Closed)
    }

    /// The room of the text below its outline, from its centre.
    pub fn lettering(&self) -> Option<Rect> {
        let small_print = self.small_print();
        let width = text::NAME.size(&self.name_lines()).width.max(text::LABEL.width(&small_print));
        let height = if small_print.is_empty() { 18.0 } else { 32.0 };
        (!self.is_box()).then(|| Rect::at(point(-width / 2.0, RADIUS), Size { width, height }))
    }

    /// The small print, with the size of its family.
    pub fn small_print(&self) -> String {
        let size =
            if self.name.contains('…') { format!("×{} ", self.members.len()) } else { String::new() };
        (size + &self.caption).trim_end().into()
    }

    pub fn name_lines(&self) -> Vec<String> {
        match self.shape {
            Shape::State => self.name.lines().flat_map(|line| text::wrap(line, 40, 4)).collect(),
            _ => vec![text::shorten(&self.name, 28)],
        }
    }

    /// How far the outline lies to either side of the centre, at `below` under it.
    pub fn reach(&self, below: f64) -> f64 {
        match self.shape {
            Shape::Pool | Shape::Delay => (RADIUS * RADIUS - below * below).max(0.0).sqrt(),
            Shape::Source => (RADIUS + below) * 0.54,
            Shape::Drain => (RADIUS - below) * 0.54,
            Shape::Gate => RADIUS - below.abs(),
            Shape::Converter | Shape::Register => RADIUS - 4.0,
            Shape::Choice => RADIUS - below.abs() * 0.58,
            Shape::Action => RADIUS,
            Shape::State | Shape::Closed => self.outline().width / 2.0,
        }
    }
}

impl Edge {
    pub fn new(from: usize, to: usize, line: Line, label: String, key: String) -> Self {
        let (labels, keys) = (vec![label], vec![key]);
        Self {
            from,
            to,
            line,
            labels,
            keys,
            written: Span::default(),
            label_written: None,
            is_merged: false,
            is_summed_up: false,
        }
    }

    /// Lets it stand for another edge too.
    pub fn absorb(&mut self, other: Self) {
        self.keys.extend(other.keys);
        self.is_merged |= other.is_merged || other.written != self.written;
        for label in other.labels {
            if self.labels.len() <= MOST_LABELS && !self.labels.contains(&label) {
                self.labels.push(if self.labels.len() == MOST_LABELS { "…".into() } else { label });
            }
        }
    }

    pub fn label(&self) -> String {
        // A rate that is left out is 1, which must be said beside others.
        let said = self.labels.iter().map(|it| if it.is_empty() && self.labels.len() > 1 { "1" } else { it });
        said.collect::<Vec<_>>().join("; ")
    }

    /// The lines that are shown of its label, of about so many letters.
    pub fn label_lines(&self, width: usize) -> Vec<String> {
        match self.label() {
            long if self.is_summed_up && self.labels.len() > 1 && long.chars().count() > LABEL_WIDTH => {
                vec![format!("{} {}s…", self.keys.len(), self.line.name())]
            }
            label => text::wrap(&label, width, 5 * LABEL_WIDTH / width),
        }
    }
}

impl Note {
    /// What is shown after the keyword.
    pub fn shown(&self) -> String {
        text::shorten(&self.text, 60)
    }
}

impl Figure {
    /// Whether the model's text has a place for any of its symbols, or for a member of one.
    pub fn has_places(&self) -> bool {
        self.symbols.iter().any(|symbol| symbol.wish.is_some())
    }

    /// How many nodes, edges, notes and boxes it has.
    pub fn parts(&self) -> usize {
        let notes: usize = self.frames.iter().map(|frame| frame.notes.len()).sum();
        self.frames.len() - 1 + self.symbols.len() + notes + self.edges.len()
    }
}

impl Frame {
    pub fn heading_width(&self) -> f64 {
        text::HEADING.width(&text::shorten(&self.name, 28)) + text::NAME.width(&self.subtitle()) + 16.0
    }

    pub fn notes_size(&self) -> Size {
        let width = |note: &Note| text::NOTE.width(note.keyword) + text::NOTE.width(&note.shown()) + 8.0;
        Size {
            width: self.notes.iter().map(width).fold(0.0, f64::max),
            height: self.notes.len() as f64 * text::NOTE.line,
        }
    }

    /// What follows the name in its heading.
    pub fn subtitle(&self) -> String {
        let definition = text::shorten(&self.definition, 28);
        match self.pool {
            Some(_) => format!("each {definition}"),
            None if self.copies > 1 => format!("{definition} ×{}", self.copies),
            None => definition,
        }
    }
}
