//! The arrays and functions of the file. Each is written once, however often it is asked for.

use std::collections::HashMap;
use std::fmt::{Display, Write};

use super::lookup::Lookups;

#[derive(Default)]
pub struct File {
    declarations: String,
    definitions: String,
    /// The name of each definition, by its text without that name.
    names: HashMap<(String, String), String>,
    pub lookups: Lookups,
}

impl File {
    /// Defines `BEFORE name AFTER`, and gives the name.
    pub fn define(&mut self, before: &str, prefix: &str, after: String) -> String {
        let next = self.names.len();
        let name = self.names.entry((before.into(), after)).or_insert_with_key(|(before, after)| {
            _ = writeln!(self.definitions, "{before} {prefix}{next}{after}\n");
            format!("{prefix}{next}")
        });
        name.clone()
    }

    /// Defines a function that those before it may call.
    pub fn define_named(&mut self, comment: &str, head: &str, body: &str) {
        _ = writeln!(self.declarations, "{head};");
        _ = writeln!(self.definitions, "{comment}\n{head} {body}\n");
    }

    /// C has no empty arrays, so one without items has a zero.
    pub fn array(&mut self, ty: &str, items: impl IntoIterator<Item = impl Display>) -> String {
        let items: Vec<_> = items.into_iter().map(|item| item.to_string()).collect();
        let lines: Vec<_> = items.chunks(8).map(|line| line.join(", ")).collect();
        let lines = if items.is_empty() { "0".into() } else { lines.join(",\n  ") };
        self.define(&format!("SPARE static const {ty}"), "array", format!("[] = {{\n  {lines}\n}};"))
    }

    pub fn finish(self) -> String {
        self.declarations + "\n" + &self.definitions
    }
}

/// A comment that has a path from the model. It is ASCII, which every compiler reads, and nothing in it can end it.
pub fn comment(path: &str) -> String {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "_$.[]- ".contains(c);
    let escape = |c| if is_plain(c) { c.into() } else { format!("<U+{:04X}>", u32::from(c)) };
    format!("/* {} */", path.chars().map(escape).collect::<String>())
}
