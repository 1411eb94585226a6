//! A file that no other uses, with all the files that it names, as the compiler finds them.

use std::cell::OnceCell;
use std::rc::Rc;

use lsp_types::{Location, Range};
use micromach::tooling::graph::Span;
use micromach::tooling::names::{Mention, draft};
use micromach::{Diagnostic, Source};
use micromach_edit::names::Index;

use crate::text::Text;

/// It never changes. A keystroke makes another, which works out only what is asked of it.
pub struct Model {
    pub files: Vec<Rc<Text>>,
    diagnostics: OnceCell<Vec<Diagnostic>>,
    index: OnceCell<Index>,
}

impl Model {
    pub fn new(files: Vec<Rc<Text>>) -> Self {
        Self { files, diagnostics: OnceCell::new(), index: OnceCell::new() }
    }

    pub fn sources(&self) -> Vec<Source<'_>> {
        self.files.iter().map(|file| file.source()).collect()
    }

    pub fn diagnostics(&self) -> &[Diagnostic] {
        self.diagnostics.get_or_init(|| draft(&self.sources()).1)
    }

    pub fn index(&self) -> &Index {
        self.index.get_or_init(|| Index::new(&self.sources()))
    }

    /// The place of a file among its own.
    pub fn find(&self, name: &str) -> Option<usize> {
        self.files.iter().position(|file| file.name == name)
    }

    pub fn file(&self, span: Span) -> &Rc<Text> {
        &self.files[span.source as usize]
    }

    pub fn range(&self, span: Span) -> Range {
        self.file(span).range(span.start as usize..span.end as usize)
    }

    pub fn location(&self, span: Span) -> Location {
        Location::new(self.file(span).uri.as_str().into(), self.range(span))
    }
}

/// A place in one of a model's files.
#[derive(Clone)]
pub struct Cursor {
    pub model: Rc<Model>,
    pub file: usize,
    /// In the decoded text.
    pub offset: usize,
}

impl Cursor {
    pub fn text(&self) -> &Text {
        &self.model.files[self.file]
    }

    /// The name that it is on, once for each of its meanings.
    pub fn mentions(&self) -> &[Mention] {
        self.model.index().at(self.file, self.offset)
    }
}
