//! What is to be drawn, before it has a place.

use crate::geometry::Size;
use crate::text;

/// Half the width of a node's sign.
pub const RADIUS: f64 = 21.0;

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
    pub notes: Vec<Note>,
}

/// A `let`, assertion or `end`, listed at the foot of its frame.
#[derive(Debug)]
pub struct Note {
    pub keyword: &'static str,
    pub text: String,
    pub path: String,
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
    /// A `let` from which a condition starts.
    Register,
    /// A box with its name inside.
    State,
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
    /// Where it is declared: the source and the byte.
    pub written_at: (u32, u32),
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
    /// From an instance pool to the box of its instances.
    Instances,
}

#[derive(Debug)]
pub struct Edge {
    pub from: usize,
    pub to: usize,
    pub line: Line,
    pub label: String,
    /// For each edge that it stands for, the index among those of its kind; for a command, those of its two nodes.
    pub keys: Vec<String>,
    pub written_at: (u32, u32),
}

impl Line {
    pub fn name(self) -> &'static str {
        match self {
            Self::Flow => "flow",
            Self::Condition => "condition",
            Self::Trigger => "trigger",
            Self::Command => "command",
            Self::Effect => "effect",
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
        if self.shape != Shape::State {
            return Size { width: 2.0 * RADIUS, height: 2.0 * RADIUS };
        }
        let text = text::NAME.size(&self.name_lines());
        Size { width: text.width.max(16.0) + 24.0, height: text.height.max(16.0) + 18.0 }
    }

    /// The small print, with the size of its family.
    pub fn small_print(&self) -> String {
        let size =
            if self.name.ends_with("[…]") { format!("×{} ", self.members.len()) } else { String::new() };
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
            Shape::State => self.outline().width / 2.0,
        }
    }
}

impl Edge {
    pub fn label_lines(&self) -> Vec<String> {
        text::wrap(&self.label, 22, 5)
    }
}

impl Note {
    /// What is shown after the keyword.
    pub fn shown(&self) -> String {
        text::shorten(&self.text, 60)
    }
}

impl Frame {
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
