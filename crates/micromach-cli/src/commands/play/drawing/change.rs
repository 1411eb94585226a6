//! The changes that the page asks for. Each names the version that it was made on.

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;
use serde_json::{Value, json};

use super::desk::Desk;
use super::document::Document;
use super::gesture::Gesture;
use super::typing::{self, Trial};
use super::undo::{Rewrite, Step, Steps};
use crate::commands::play::Shared;

#[derive(Deserialize)]
#[serde(tag = "do", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Change {
    Draw {
        gesture: Gesture,
    },
    Save {
        file: usize,
        text: String,
    },
    /// A file of Machinations, with a character for each of its bytes.
    Import {
        name: String,
        bytes: String,
        may_replace: bool,
    },
    Undo,
    Redo,
}

impl Change {
    pub fn answer(self, version: &str, shared: &Shared) -> Value {
        let mut desk = shared.desk();
        desk.catch_up(shared);
        let mut answer = match desk.document.version == version {
            true => {
                self.make(&mut desk, shared).unwrap_or_else(|error| json!({"refusal": format!("{error:#}")}))
            }
            false => {
                json!({"refusal": "the model has changed meanwhile, so nothing is written", "isStale": true})
            }
        };
        answer["texts"] = desk.texts();
        answer
    }

    fn make(self, desk: &mut Desk, shared: &Shared) -> Result<Value> {
        let document = desk.document.clone();
        let (step, answer) = match self {
            Self::Undo => return travel(desk, |it| [&mut it.undo, &mut it.redo], "undo", shared),
            Self::Redo => return travel(desk, |it| [&mut it.redo, &mut it.undo], "redo", shared),
            Self::Draw { gesture } => {
                let made = gesture.make(&document, &mut desk.drawn)?;
                let step = Step { renaming: made.renaming, ..step(made.label, &document, made.files)? };
                (step, json!({"selection": made.selection}))
            }
            Self::Save { file, text } => {
                document.writable(file)?;
                let files =
                    vec![(file, typing::saved(&document, file, &text).context("the text is too long")?)];
                if let Some((_, why)) = Trial::new(&document, &files).out_of_reach.pop() {
                    return Err(why);
                }
                (step("typing".into(), &document, files)?, json!({}))
            }
            Self::Import { name, bytes, may_replace } => {
                ensure!(document.given == 1, "an import replaces a model of one file, and this has several");
                let bytes = bytes.chars().map(u8::try_from).collect::<Result<Vec<_>, _>>()?;
                let imported = micromach_import::import(&name, &bytes)?;
                if !may_replace && !document.writable(0)?.decoded().trim().is_empty() {
                    return Ok(json!({"needsConsent": true}));
                }
                let bytes = typing::saved(&document, 0, &imported.model).context("the text is too long")?;
                let step = step(format!("import `{name}`"), &document, vec![(0, bytes)])?;
                let notes = imported.notes.iter().map(|it| json!({"line": it.line, "message": it.text}));
                (Step { is_other_game: true, ..step }, json!({"notes": notes.collect::<Value>()}))
            }
        };
        if !step.rewrites.is_empty() {
            desk.take(&step, shared)?;
            desk.undo.push(step.reversed());
            desk.redo = Steps::default();
        }
        Ok(answer)
    }
}

/// The step that gives files these bytes.
fn step(label: String, document: &Document, files: Vec<(usize, Vec<u8>)>) -> Result<Step> {
    let changed = files.into_iter().filter(|(index, bytes)| document.texts[*index].bytes() != bytes);
    let rewrites = changed.map(|(index, after)| {
        let text = document.writable(index)?;
        Ok(Rewrite { path: text.path.clone(), before: text.bytes.clone(), after })
    });
    Ok(Step { label, rewrites: rewrites.collect::<Result<_>>()?, renaming: None, is_other_game: false })
}

/// Takes the next step of one stack, and puts the way back on the other.
fn travel(
    desk: &mut Desk,
    stacks: fn(&mut Desk) -> [&mut Steps; 2],
    word: &str,
    shared: &Shared,
) -> Result<Value> {
    let Some(step) = stacks(desk)[0].next().cloned() else { bail!("there is nothing to {word}") };
    desk.take(&step, shared).with_context(|| format!("cannot {word} {}", step.label))?;
    let [from, to] = stacks(desk);
    from.pop();
    to.push(step.reversed());
    Ok(json!({}))
}
