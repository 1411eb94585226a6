//! The statements of a model, with their comments and places, and the text that they make.

use std::collections::{BTreeMap, HashSet};
use std::fmt::Write;

use micromach::Source;
use micromach::tooling::syntax::Syntax;
use micromach_edit::places::{self, Place};

use crate::expr::{Expr, FUNCTIONS};
use crate::{Note, layout};

const NOTE: &str = "// Note: ";
const COMMENT_WIDTH: usize = 100;

/// Where a statement stands. The numbers are those of nodes and links, or of turns among the actions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Slot {
    Head,
    Texts,
    Definitions,
    Node(usize),
    Flow(usize),
    /// The conditions on a node, and the triggers from it.
    Control(usize),
    Action(Stage, usize),
    End(usize),
    LeftOut,
}

/// Actions run in the order written, each on what those before have left.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Stage {
    Dials,
    Players,
    Deliveries,
    Modifiers,
    Overflows,
    Clocks,
    Draws,
}

#[derive(Default)]
struct Passage {
    comments: Vec<String>,
    /// What the comments are about.
    first: Vec<String>,
    statements: Vec<String>,
}

#[derive(Default)]
pub struct Model {
    passages: BTreeMap<Slot, Passage>,
    noted: HashSet<(Slot, String)>,
    /// Whether it is a helper, its name, and where it would like to be.
    places: Vec<(bool, String, (f64, f64))>,
}

/// Text on one line, without what could end a comment or change how the line is shown.
fn one_line(text: &str) -> String {
    let is_gap = |it: char| {
        it.is_control()
            || it.is_whitespace()
            || matches!(it, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    text.split(is_gap).filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}

/// A string of the language, which has no escapes.
pub fn string(text: &str) -> String {
    format!("\"{}\"", one_line(text).replace(['"', '“', '”', '„'], "'"))
}

/// `head { … }`, with a line for each command unless there is only a short one.
pub fn block(head: &str, commands: &[String]) -> String {
    match commands {
        [] => format!("{head} {{}}"),
        [only] if !only.contains('\n') && head.len() + only.len() < 80 => format!("{head} {{ {only} }}"),
        _ => {
            let lines: String =
                commands.iter().flat_map(|it| it.lines()).map(|it| format!("  {it}\n")).collect();
            format!("{head} {{\n{lines}}}")
        }
    }
}

/// `from -rate-> to`, as an edge or a command.
pub fn arrow(from: &str, rate: &Expr, to: &str) -> String {
    match rate.to_string() {
        rate if rate == "1" => format!("{from} --> {to}"),
        rate if rate.starts_with('-') => format!("{from} -({rate})-> {to}"),
        rate => format!("{from} -{rate}-> {to}"),
    }
}

impl Model {
    pub fn write(&mut self, slot: Slot, statement: String) {
        self.passages.entry(slot).or_default().statements.push(statement);
    }

    /// Writes above the helpers that are in that slot.
    pub fn write_first(&mut self, slot: Slot, statement: String) {
        self.passages.entry(slot).or_default().first.push(statement);
    }

    /// Keeps an author's text, under a heading that says what it is.
    pub fn quote(&mut self, slot: Slot, heading: &str, text: &str) {
        let comments = &mut self.passages.entry(slot).or_default().comments;
        let mut start = format!("// {heading}:");
        for line in text.lines().map(one_line).filter(|line| !line.is_empty()) {
            let mut comment = std::mem::replace(&mut start, "//  ".into());
            for (index, word) in line.split(' ').enumerate() {
                if index > 0 && comment.len() + word.len() >= COMMENT_WIDTH {
                    comments.push(std::mem::replace(&mut comment, start.clone()));
                }
                comment.extend([" ", word]);
            }
            comments.push(comment);
        }
    }

    pub fn comment(&mut self, slot: Slot, text: &str) {
        self.passages.entry(slot).or_default().comments.push(format!("// {}", one_line(text)));
    }

    pub fn note(&mut self, slot: Slot, text: &str) {
        if slot == Slot::LeftOut || self.noted.insert((slot, text.into())) {
            self.passages.entry(slot).or_default().comments.push(format!("{NOTE}{}.", one_line(text)));
        }
    }

    pub fn place(&mut self, name: &str, centre: (f64, f64), is_helper: bool) {
        self.places.push((is_helper, name.into(), centre));
    }

    pub fn text(mut self) -> String {
        for (name, body) in FUNCTIONS {
            let call = format!("{name}(");
            if self
                .passages
                .values()
                .flat_map(|it| it.first.iter().chain(&it.statements))
                .any(|it| it.contains(&call))
            {
                self.write(Slot::Definitions, format!("let {name}(x) = {body}"));
            }
        }
        let (mut text, mut last) = (String::new(), None);
        for (slot, Passage { comments, first, statements }) in &self.passages {
            if comments.len() + first.len() + statements.len() == 0 {
                continue;
            }
            // A blank line shows how far a comment reaches.
            let stands_apart = !comments.is_empty() || statements.iter().any(|it| it.contains('\n'));
            let section = std::mem::discriminant(slot);
            if last.is_some_and(|last| stands_apart || last != (section, false)) {
                text.push('\n');
            }
            comments.iter().chain(first).chain(statements).for_each(|line| _ = writeln!(text, "{line}"));
            last = Some((section, stands_apart));
        }
        self.with_places(text)
    }

    fn with_places(mut self, text: String) -> String {
        self.places.sort_by_key(|&(is_helper, ..)| is_helper);
        let points = layout::arrange(self.places.iter().map(|it| (it.1.as_str(), it.2)));
        let places: Vec<_> =
            self.places.into_iter().zip(points).map(|((_, path, _), (x, y))| Place { path, x, y }).collect();
        let syntax = Syntax::parse(&[Source::new("model", &text)]);
        let edits = places::set(syntax.file(0), &places);
        micromach_edit::apply_to_text(0, &text, &edits)
    }
}

/// No line of an author's text starts as a note does.
pub fn notes_in(model: &str) -> Vec<Note> {
    let note = |(text, line): (&str, u32)| {
        Some(Note { line, text: text.strip_prefix(NOTE)?.strip_suffix('.')?.into() })
    };
    model.lines().zip(1..).filter_map(note).collect()
}
