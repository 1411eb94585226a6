//! Puts values into a model's files, and leaves every other byte as it is.

use std::collections::{BTreeMap, BTreeSet};

use micromach::tooling::overrides::Written;
use micromach::tooling::text;
use micromach::{Program, Source};
use micromach_balance::{Setup, Tuning};
use micromach_edit::{Edit, apply};

use crate::{Error, Variable};

/// The files of a model, as they were read.
pub struct Files<'a> {
    /// What they compile to.
    pub model: &'a Program,
    /// The name and the bytes of each, in the order in which the compiler was given them.
    pub contents: &'a [(String, Vec<u8>)],
}

impl Files<'_> {
    /// Finds which files would be written, by their places in `contents`, and refuses what could not be.
    ///
    /// # Errors
    /// A value has no text of its own.
    pub fn check(&self, variables: &[Variable]) -> Result<Vec<usize>, Error> {
        let place = |variable: &Variable| {
            let written = variable.find(self.model)?;
            let (name, position) = (variable.name(), text::position(self.model, written.span));
            let (problem, help) = match text::slice(self.model, written.span) {
                _ if written.is_shared => (
                    "stands for others too",
                    "vary the table's cell that it reads, or give it a `let` of its own",
                ),
                old if old.contains("//") || old.contains("/*") => {
                    ("has a comment in it", "move the comment")
                }
                _ => return Ok(written.span.source as usize),
            };
            let message = format!("`{name}` cannot be written, as its text at {position} {problem}");
            Err(variable.unfit(&message, Some(help)))
        };
        variables.iter().map(place).collect()
    }

    /// The new bytes of each file that the values change, with its place in `contents`.
    ///
    /// # Errors
    /// The files would not compile to the very model that these values give.
    pub fn with(&self, values: &[Tuning]) -> Result<Vec<(usize, Vec<u8>)>, Error> {
        let mut edits = Vec::new();
        for tuning in values {
            let written = Written::find(self.model, &tuning.name).map_err(Error::other)?;
            let (span, new) = (written.span, written.text_for(&tuning.value).map_err(Error::other)?);
            edits.push(Edit {
                file: span.source as usize,
                range: span.start as usize..span.end as usize,
                text: new,
            });
        }
        let tuned = Setup::new(self.model, values, &[]).map_err(Error::other)?.program;
        let places: BTreeSet<_> = edits.iter().map(|edit| edit.file).collect();
        let changed: BTreeMap<_, _> =
            places.into_iter().map(|place| (place, apply(place, &self.contents[place].1, &edits))).collect();
        let sources = self.contents.iter().enumerate();
        let sources =
            sources.map(|(place, (name, old))| Source::new(name, changed.get(&place).unwrap_or(old)));
        match Program::compile(&sources.collect::<Vec<_>>()) {
            Ok(written) if written.fingerprint() == tuned.fingerprint() => Ok(changed.into_iter().collect()),
            _ => Err(Error::other(
                "with these values in its text, the model would not be the one that was tuned",
            )),
        }
    }
}
