//! Gestures as the page sends them, and a selected statement as it shows that.

use std::collections::HashSet;

use anyhow::{Context, Result, anyhow, bail};
use micromach::tooling::syntax::Syntax;
use micromach_edit::gestures::{self, Addition, At, Drawing, Line, Renaming};
use micromach_edit::places::{self, Place};
use serde::Deserialize;
use serde_json::{Value, json};

use super::document::Document;
use super::typing::units;

type Places = Vec<(String, i32, i32)>;

#[derive(Deserialize)]
pub struct Gesture {
    #[serde(flatten)]
    deed: Deed,
    /// Where the nodes are shown. Those that have no place get this one, so that they stay where they are.
    #[serde(default)]
    others: Places,
}

#[derive(Deserialize)]
#[serde(tag = "do", rename_all = "camelCase", rename_all_fields = "camelCase")]
enum Deed {
    Add {
        kind: String,
        name: String,
        #[serde(default)]
        within: String,
        x: i32,
        y: i32,
    },
    Connect {
        kind: String,
        from: String,
        to: String,
        label: String,
    },
    Move {
        places: Places,
    },
    Modify {
        at: (usize, usize),
        word: String,
        is_on: bool,
    },
    Set {
        at: (usize, usize),
        field: String,
        text: String,
    },
    Rename {
        at: (usize, usize),
        name: String,
    },
    Delete {
        at: (usize, usize),
    },
}

/// The names that the page has given to new nodes.
#[derive(Default)]
pub struct Drawn(HashSet<String>);

pub struct Made {
    pub label: String,
    pub files: Vec<(usize, Vec<u8>)>,
    pub renaming: Option<Renaming>,
    pub selection: Option<Value>,
}

impl Gesture {
    pub fn make(self, document: &Document, drawn: &mut Drawn) -> Result<Made> {
        let before = Drawing::new(document.named_bytes(), document.home())
            .map_err(|_| anyhow!("the text has errors: mend them, or undo, before you draw on"))?;
        let (at, mut renaming, mut moved) = (|(file, offset)| At { file, offset }, None, Vec::new());
        let subject = |place| {
            let parts = gestures::statement_at(before.syntax(), at(place)).map(gestures::parts);
            parts.map_or(String::new(), |it| it.name.map_or(format!("a {}", it.kind), |it| format!("`{it}`")))
        };
        // A move changes only the places, which are written below.
        let (label, changed) = match self.deed {
            Deed::Add { kind, name, within, x, y } => {
                let name = Some(name.trim().into()).filter(|it: &String| !it.is_empty());
                let name = name.or_else(|| drawn.unused_name(&kind, &before)).unwrap_or_default();
                let after = before.add(Addition { kind: &kind, name: &name, within: &within })?;
                let path = if within.is_empty() { name.clone() } else { format!("{within}.{name}") };
                drawn.0.insert(name.clone());
                moved.push((path, x, y));
                (format!("add `{name}`"), Some(after))
            }
            Deed::Connect { kind, from, to, label } => {
                let line = match &*kind {
                    "flow" => Line::Flow(&label),
                    "condition" => Line::Condition(&label),
                    "trigger" => Line::Trigger,
                    _ => bail!("`{kind}` is no kind of edge"),
                };
                (format!("add a {kind}"), Some(before.connect(&from, line, &to)?))
            }
            Deed::Move { places } => {
                moved = places;
                (format!("move `{}`", moved.first().context("nothing is moved")?.0), None)
            }
            Deed::Modify { at: place, word, is_on } => {
                (format!("change {}", subject(place)), Some(before.modify(at(place), &word, is_on)?))
            }
            Deed::Set { at: place, field, text } => {
                (format!("change {}", subject(place)), Some(before.set(at(place), &field, &text)?))
            }
            Deed::Rename { at: place, name } => {
                let (after, names) = before.rename(at(place), &name)?;
                renaming = Some(names);
                (format!("rename {}", subject(place)), Some(after))
            }
            Deed::Delete { at: place } => {
                (format!("delete {}", subject(place)), Some(before.delete(at(place))?))
            }
        };
        let after = changed.as_ref().unwrap_or(&before);
        // Only a move needs the first file, which may be one that the page cannot write.
        let others = if document.writable(0).is_ok() { self.others } else { Vec::new() };
        let placed: HashSet<_> = places::read(after.syntax().file(0)).into_iter().map(|it| it.path).collect();
        let gone = &before.paths() - &after.paths();
        let is_gone = |path: &str| places::starts(path).any(|it| gone.contains(it));
        let unplaced = others.into_iter().filter(|(path, ..)| !placed.contains(path) && !is_gone(path));
        let places: Vec<_> = unplaced.chain(moved).map(|(path, x, y)| Place { path, x, y }).collect();
        let after = if places.is_empty() { after } else { &after.place(&places)? };
        let files = after.files().iter().map(|(_, bytes)| bytes.clone()).enumerate().collect();
        let selection = after.subject().and_then(|at| selection(after.syntax(), at));
        Ok(Made { label, files, renaming, selection })
    }
}

impl Drawn {
    /// One that was drawn and deleted is not given again, as its amount would come back.
    fn unused_name(&self, kind: &str, drawing: &Drawing) -> Option<String> {
        let stem = if kind == "let" { "value" } else { kind };
        (1..u32::MAX)
            .map(|count| format!("{stem}{count}"))
            .find(|it| !self.0.contains(it) && !drawing.mentions(it))
    }
}

/// The statement that has this byte, or that ends there.
pub fn selection(syntax: &Syntax, at: At) -> Option<Value> {
    let found = [at.offset, at.offset.saturating_sub(1)]
        .map(|offset| gestures::statement_at(syntax, At { offset, ..at }));
    let statement = found.into_iter().flatten().min_by_key(|it| it.range().len())?;
    let (range, text, parts) = (statement.range(), statement.file().text(), gestures::parts(statement));
    let modifiers = parts.modifiers.iter().map(|(words, chosen)| json!({"words": words, "chosen": chosen}));
    let fields = parts.fields.iter().map(|(name, text)| json!({"name": name, "text": text}));
    Some(json!({
        "at": [at.file, range.start],
        "end": range.end,
        "range": [units(&text[..range.start]), units(&text[..range.end])],
        "kind": parts.kind,
        "name": parts.name,
        "modifiers": modifiers.collect::<Value>(),
        "fields": fields.collect::<Value>(),
        "reach": parts.reach,
    }))
}
