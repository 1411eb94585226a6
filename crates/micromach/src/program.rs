//! A compiled model.

use std::fmt;
use std::sync::Arc;

use crate::compile::Compiled;
use crate::diagnostic::{Diagnostic, Severity};
use crate::graph::Graph;
use crate::model;
use crate::source::{Source, Texts};

/// A compiled model. It never changes, clones cheaply, and may be shared between threads and worlds.
#[derive(Clone)]
pub struct Program(Arc<Parts>);

struct Parts {
    texts: Texts,
    warnings: Vec<Diagnostic>,
    compiled: Compiled,
    fingerprint: u64,
}

/// A model that does not compile.
#[derive(Clone, Debug)]
pub struct CompileError(Vec<Diagnostic>);

impl Program {
    /// Compiles sources, read in order as one text.
    ///
    /// # Errors
    /// Every error in the model, with its warnings.
    pub fn compile(sources: &[Source<'_>]) -> Result<Self, CompileError> {
        let mut texts = Texts::default();
        sources.iter().for_each(|&source| texts.push(source, false));
        Self::from_texts(texts)
    }

    /// Compiles this model followed by a further section, as if after `modify`.
    ///
    /// # Errors
    /// As [`Program::compile`].
    pub fn amend(&self, sources: &[Source<'_>]) -> Result<Self, CompileError> {
        let mut texts = self.0.texts.clone();
        sources.iter().enumerate().for_each(|(index, &source)| texts.push(source, index == 0));
        Self::from_texts(texts)
    }

    pub(crate) fn from_texts(texts: Texts) -> Result<Self, CompileError> {
        Self::from_edited(texts, |_| {})
    }

    pub(crate) fn from_edited(texts: Texts, edit: impl FnOnce(&mut Graph)) -> Result<Self, CompileError> {
        match model::build(&texts) {
            (Some(mut graph), warnings) => {
                edit(&mut graph);
                let fingerprint = crate::save::fingerprint(&graph);
                Ok(Self(Arc::new(Parts { texts, warnings, compiled: Compiled::new(graph), fingerprint })))
            }
            (None, diagnostics) => Err(CompileError(diagnostics)),
        }
    }

    /// What is legal in the model but probably not meant.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.0.warnings
    }

    /// A hash of what the model does, which peers in lockstep compare. It is the same on every
    /// platform, and comments, spacing, messages and file names have no part in it.
    pub fn fingerprint(&self) -> u64 {
        self.0.fingerprint
    }

    #[inline]
    pub(crate) fn compiled(&self) -> &Compiled {
        &self.0.compiled
    }

    pub(crate) fn texts(&self) -> &Texts {
        &self.0.texts
    }
}

impl fmt::Debug for Program {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Program").field("nodes", &self.compiled().graph.nodes.len()).finish_non_exhaustive()
    }
}

impl CompileError {
    /// The errors and warnings, in the order of the text.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.0
    }
}

/// The errors, each with its source line.
impl fmt::Display for CompileError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, error) in self.0.iter().filter(|it| it.severity() == Severity::Error).enumerate() {
            write!(out, "{}{error}", if index == 0 { "" } else { "\n" })?;
        }
        Ok(())
    }
}

impl std::error::Error for CompileError {}
