//! The one place where the model's files are read and written, and new editions are made of them.

use std::io::{self, IsTerminal};
use std::sync::Arc;

use anyhow::{Context, Result};
use micromach::{Options, Source};
use serde_json::{Value, json};

use super::document::Document;
use super::gesture::Drawn;
use super::undo::{Step, Steps};
use crate::commands::play::Shared;
use crate::commands::play::edition::{Bridge, Edition};
use crate::commands::play::files::Files;
use crate::commands::play::opponent::OpponentFlags;
use crate::commands::play::session::Session;
use crate::{messages, output};

pub struct Desk {
    files: Files,
    sides: OpponentFlags,
    pub(super) document: Arc<Document>,
    pub(super) undo: Steps,
    pub(super) redo: Steps,
    pub(super) drawn: Drawn,
    bridges: Vec<Bridge>,
}

impl Desk {
    /// Starts play. A model with errors starts as an empty one, if somebody is there to mend it in the page.
    /// A script, which reads the address, gets the error.
    pub fn open(mut files: Files, sides: OpponentFlags, options: Options) -> Result<(Self, Session)> {
        let (edition, failure) = match Edition::new(&mut files, &sides) {
            Ok(edition) => (edition, None),
            Err(error) => match files.errors_to_mend().filter(|_| io::stdout().is_terminal()) {
                Some(errors) => {
                    messages::diagnostics(errors.diagnostics());
                    (Edition::empty(&files)?, Some(error))
                }
                None => return Err(error),
            },
        };
        messages::diagnostics(edition.program.warnings());
        let mut session = Session::new(edition, options).context("the model cannot start")?;
        let document = Arc::new(Document::new(&files, None));
        (session.failure, session.version) = (failure, document.version.clone());
        let (undo, redo, drawn, bridges) = Default::default();
        Ok((Self { files, sides, document, undo, redo, drawn, bridges }, session))
    }

    /// Takes in a change on disk, once it has settled.
    pub fn watch(&mut self, shared: &Shared) {
        if let Some(read) = self.files.look_for_change() {
            self.reload(read, None, shared);
        }
    }

    /// Takes in a change on disk at once.
    pub(super) fn catch_up(&mut self, shared: &Shared) {
        if let Some(read) = self.files.look_now() {
            self.reload(read, None, shared);
        }
    }

    /// Writes a step's files, unless one is not as the step expects, and lets the game take them.
    pub(super) fn take(&mut self, step: &Step, shared: &Shared) -> Result<()> {
        let rewrites = step.rewrites.iter().map(|it| (&*it.path, it.before.as_deref(), &*it.after));
        output::rewrite(&rewrites.collect::<Vec<_>>())?;
        if let Some(read) = self.files.look_now() {
            self.reload(read, Some(step), shared);
        }
        Ok(())
    }

    /// A large model takes a while to lay out, and play goes on meanwhile.
    fn reload(&mut self, read: Result<()>, step: Option<&Step>, shared: &Shared) {
        let edition = read.and_then(|()| Edition::new(&mut self.files, &self.sides)).map(|edition| {
            // The text has no `moved` for the way back, when a rename is undone.
            let moved = step.and_then(|it| it.renaming.as_ref()).map(|it| it.statement());
            let program = moved.and_then(|it| edition.program.amend(&[Source::new("", &it)]).ok());
            self.bridges.extend(program.map(|program| Bridge { edition: edition.number, program }));
            edition.with_bridges(self.bridges.clone())
        });
        self.document = Arc::new(Document::new(&self.files, Some(&self.document.reach)));
        let mut session = shared.lock();
        session.reload(edition);
        session.version.clone_from(&self.document.version);
        if session.failure.is_none() && step.is_some_and(|it| it.is_other_game) {
            let seed = session.world.options().seed;
            session.failure = session.restart(seed, "an import").err();
        }
    }

    pub(super) fn texts(&self) -> Value {
        let [undo, redo] = [&self.undo, &self.redo].map(|steps| steps.next().map(|it| &it.label));
        json!({"version": self.document.version, "files": self.document.listed(), "undo": undo, "redo": redo})
    }
}
