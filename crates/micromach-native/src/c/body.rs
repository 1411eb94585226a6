//! The body of one C function.
//!
//! Its variables are all declared at its start, as C++ lets no `goto` pass a declaration.

use std::collections::{BTreeSet, HashSet};
use std::fmt::{self, Display, Write};

/// Appends a line, as `format!` would make it.
macro_rules! put {
    ($body:expr, $($text:tt)*) => {{
        let line = format!($($text)*);
        $body.line(&line)
    }};
}
pub(super) use put;

#[derive(Clone, Copy, Default)]
pub struct Label(u32);

impl Display for Label {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "L{}", self.0)
    }
}

#[derive(Default)]
pub struct Body {
    text: String,
    depth: usize,
    /// Each with its type.
    variables: BTreeSet<(&'static str, String)>,
    count: u32,
    /// Where the code at hand goes if it meets what it cannot do.
    pub rare: Label,
}

impl Body {
    /// Braces at the ends of a line change the indentation.
    pub fn line(&mut self, line: &str) {
        self.depth -= usize::from(line.starts_with('}'));
        _ = writeln!(self.text, "{:indent$}{line}", "", indent = 2 + 2 * self.depth.min(16));
        self.depth += usize::from(line.ends_with('{'));
    }

    /// How many blocks are open.
    pub fn depth(&self) -> usize {
        self.depth
    }

    pub fn declare(&mut self, ty: &'static str, name: String) -> String {
        self.variables.insert((ty, name.clone()));
        name
    }

    pub fn variable(&mut self, ty: &'static str) -> String {
        self.count += 1;
        self.declare(ty, format!("t{}", self.count))
    }

    /// A new variable with this value.
    pub fn keep(&mut self, ty: &'static str, value: impl Display) -> String {
        let name = self.variable(ty);
        put!(self, "{name} = {value};");
        name
    }

    pub fn label(&mut self) -> Label {
        self.count += 1;
        Label(self.count)
    }

    pub fn place(&mut self, label: Label) {
        _ = writeln!(self.text, "{label}:;");
    }

    pub fn give_up_if(&mut self, test: impl Display) {
        put!(self, "if (RARELY({test})) goto {};", self.rare);
    }

    /// Where the text ends now.
    pub fn mark(&self) -> Mark {
        Mark { len: self.text.len(), depth: self.depth }
    }

    /// Whether anything that was written since may go to a label.
    pub fn may_go_to(&self, label: Label, mark: Mark) -> bool {
        self.text[mark.len..].contains(&format!("goto {label};"))
    }

    /// Takes out all that was written since.
    pub fn cut(&mut self, mark: Mark) -> String {
        self.depth = mark.depth;
        self.text.split_off(mark.len)
    }

    /// Appends what was cut.
    pub fn paste(&mut self, text: &str) {
        for line in text.lines() {
            match line.ends_with(":;") {
                true => _ = writeln!(self.text, "{line}"),
                false => self.line(line.trim_start()),
            }
        }
    }

    /// The body with its braces. Compilers warn of a label that nothing goes to, so those are left out.
    pub fn finish(self, first_lines: &[&str]) -> String {
        let targets: HashSet<_> =
            self.text.split("goto ").skip(1).filter_map(|rest| Some(rest.split_once(';')?.0)).collect();
        let mut text = String::from("{\n");
        first_lines.iter().for_each(|line| _ = writeln!(text, "  {line}"));
        let variables: Vec<_> = self.variables.iter().collect();
        for line in variables.chunk_by(|a, b| a.0 == b.0).flat_map(|run| run.chunks(10)) {
            let (ty, star) = line[0].0.strip_suffix(" *").map_or((line[0].0, ""), |ty| (ty, "*"));
            let zero = if ty == "Members" { "{0, 0, 0, 0}" } else { "0" };
            let names: Vec<_> = line.iter().map(|(_, name)| format!("{star}{name} = {zero}")).collect();
            _ = writeln!(text, "  SPARE {ty} {};", names.join(", "));
        }
        let is_needed = |line: &&str| line.strip_suffix(":;").is_none_or(|label| targets.contains(label));
        self.text.lines().filter(is_needed).for_each(|line| _ = writeln!(text, "{line}"));
        text + "}"
    }
}

#[derive(Clone, Copy)]
pub struct Mark {
    len: usize,
    depth: usize,
}
