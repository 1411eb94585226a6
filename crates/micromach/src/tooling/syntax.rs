//! The lossless syntax tree, which the compiler's own parser records as it reads.
//!
//! Any text has a tree, and the tokens of a file are exactly its text. Offsets count bytes of the decoded
//! text, whose lines end in `\n`. A node starts and ends with a token that is neither space nor a comment,
//! and a part that is not written has no node.

use std::fmt;
use std::iter::successors;
use std::ops::Range;

use crate::diagnostic::Report;
use crate::source::Texts;
use crate::syntax::{self, Branch, Leaf, Lossless, Record};
pub use crate::syntax::{NodeKind, TokenKind};
use crate::{CompileError, Diagnostic, Program, Source, model};

/// The trees of some sources, which are read in order as one text.
pub struct Syntax {
    texts: Texts,
    trees: Vec<Lossless>,
    diagnostics: Vec<Diagnostic>,
}

impl Syntax {
    /// Parses a model, and checks no more than its syntax.
    pub fn parse(sources: &[Source<'_>]) -> Self {
        Self::read(Report::new(&Texts::of(sources)))
    }

    /// Parses what may be only a part of a model, so a file, function or unit that it lacks is no mistake.
    pub fn parse_part(sources: &[Source<'_>]) -> Self {
        Self::read(Report::of_part(&Texts::of(sources)))
    }

    /// Like [`Self::parse_part`], but a block that lacks its `}` ends where the indentation says, and is no mistake.
    pub fn parse_closed(sources: &[Source<'_>]) -> Self {
        let texts = Texts::of(sources);
        let mut report = Report::of_part(&texts);
        let (tree, mut record) = syntax::parse_and_record(&mut report);
        if tree.is_none() {
            report = report.afresh();
            record = syntax::parse_closing_blocks(&mut report, true).1;
        }
        Self::new(record, &report)
    }

    /// Parses a program's sources again.
    pub fn of(program: &Program) -> Self {
        Self::read(Report::new(program.texts()))
    }

    /// The trees and what [`Program::compile`] gives, from one parse.
    pub fn compile(sources: &[Source<'_>]) -> (Self, Result<Program, CompileError>) {
        let texts = Texts::of(sources);
        let mut report = Report::new(&texts);
        let (tree, record) = syntax::parse_and_record(&mut report);
        let syntax = Self::new(record, &report);
        let built = model::build_parsed(tree, report);
        (syntax, Program::from_built(texts, built))
    }

    fn read(mut report: Report<'_>) -> Self {
        let (_, record) = syntax::parse_and_record(&mut report);
        Self::new(record, &report)
    }

    /// The report is as the parser has left it.
    pub(crate) fn new(record: Record, report: &Report<'_>) -> Self {
        let (texts, diagnostics) = (report.texts.clone(), report.so_far());
        Self { trees: record.into_trees(&texts), texts, diagnostics }
    }

    /// The errors and warnings of the parser alone.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    /// A file for each source, in their order.
    pub fn files(&self) -> impl ExactSizeIterator<Item = File<'_>> {
        (0..self.trees.len()).map(|index| self.file(index))
    }

    /// The file at this place among the sources.
    ///
    /// # Panics
    /// There are not so many.
    pub fn file(&self, index: usize) -> File<'_> {
        File { texts: &self.texts, tree: &self.trees[index], source: index as u32 }
    }
}

/// One source and its tree.
#[derive(Clone, Copy)]
pub struct File<'a> {
    texts: &'a Texts,
    tree: &'a Lossless,
    source: u32,
}

impl PartialEq for File<'_> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.tree, other.tree)
    }
}

impl Eq for File<'_> {}

impl<'a> File<'a> {
    /// Its place among the sources.
    pub fn index(self) -> usize {
        self.source as usize
    }

    /// The source's name.
    pub fn name(self) -> &'a str {
        self.texts.name(self.source)
    }

    /// The decoded text.
    pub fn text(self) -> &'a str {
        self.texts.text(self.source)
    }

    /// Whether it is a table, whose tree is a single token.
    pub fn is_table(self) -> bool {
        self.texts.is_table(self.source)
    }

    /// The node that covers all its text.
    pub fn root(self) -> Node<'a> {
        Node { file: self, index: 0 }
    }

    /// The token that has this byte. There is none at the end of the text.
    pub fn token_at(self, offset: usize) -> Option<Token<'a>> {
        let after = self.tree.leaves.partition_point(|leaf| leaf.start as usize <= offset);
        (offset < self.text().len()).then(|| Token { file: self, index: after as u32 - 1 })
    }

    fn start_of(self, leaf: u32) -> usize {
        self.tree.leaves.get(leaf as usize).map_or(self.text().len(), |leaf| leaf.start as usize)
    }
}

/// A phrase. `Debug` shows it with all that is within it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Node<'a> {
    file: File<'a>,
    index: u32,
}

impl<'a> Node<'a> {
    fn branch(self) -> &'a Branch {
        &self.file.tree.branches[self.index as usize]
    }

    /// What it is.
    pub fn kind(self) -> NodeKind {
        self.branch().kind
    }

    /// Whether it is a statement or a command that the parser could not finish.
    pub fn is_broken(self) -> bool {
        self.branch().is_broken
    }

    /// The file that it is in.
    pub fn file(self) -> File<'a> {
        self.file
    }

    /// Its bytes in the file's text.
    pub fn range(self) -> Range<usize> {
        let leaves = &self.branch().leaves;
        self.file.start_of(leaves.start)..self.file.start_of(leaves.end)
    }

    /// Its text, with any comments inside it.
    pub fn text(self) -> &'a str {
        &self.file.text()[self.range()]
    }

    /// The node around it. The root has none.
    pub fn parent(self) -> Option<Self> {
        (self.index > 0).then(|| Self { index: self.branch().parent, ..self })
    }

    /// Itself, and then each node around it.
    pub fn ancestors(self) -> impl Iterator<Item = Self> {
        successors(Some(self), |node| node.parent())
    }

    /// The nodes directly within it.
    pub fn children(self) -> impl Iterator<Item = Self> {
        let within = move |index| (index < self.branch().after).then_some(Self { index, ..self });
        successors(within(self.index + 1), move |child| within(child.branch().after))
    }

    /// Its first child of this kind.
    pub fn child(self, kind: NodeKind) -> Option<Self> {
        self.children().find(|child| child.kind() == kind)
    }

    /// Itself, and then every node within it, in the order of their starts.
    pub fn descendants(self) -> impl Iterator<Item = Self> {
        (self.index..self.branch().after).map(move |index| Self { index, ..self })
    }

    /// All its tokens, with those of its children, and with space and comments.
    pub fn tokens(self) -> impl DoubleEndedIterator<Item = Token<'a>> {
        self.branch().leaves.clone().map(move |index| Token { file: self.file, index })
    }

    /// Its tokens that belong to no child, without space and comments.
    pub fn own_tokens(self) -> impl DoubleEndedIterator<Item = Token<'a>> {
        self.tokens().filter(move |token| token.parent() == self && !token.kind().is_trivia())
    }
}

impl fmt::Debug for Node<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{:?}{}‹", self.kind(), if self.is_broken() { "!" } else { "" })?;
        let (text, mut done) = (self.file.text(), self.range().start);
        for child in self.children() {
            write!(out, "{}{child:?}", &text[done..child.range().start])?;
            done = child.range().end;
        }
        write!(out, "{}›", &text[done..self.range().end])
    }
}

/// A word, a sign, a comment or a run of space. It is never empty.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Token<'a> {
    file: File<'a>,
    index: u32,
}

impl<'a> Token<'a> {
    fn leaf(self) -> &'a Leaf {
        &self.file.tree.leaves[self.index as usize]
    }

    /// What it is.
    pub fn kind(self) -> TokenKind {
        self.leaf().kind
    }

    /// Its bytes in the file's text.
    pub fn range(self) -> Range<usize> {
        self.leaf().start as usize..self.file.start_of(self.index + 1)
    }

    /// Its text.
    pub fn text(self) -> &'a str {
        &self.file.text()[self.range()]
    }

    /// The innermost node that has it.
    pub fn parent(self) -> Node<'a> {
        Node { file: self.file, index: self.leaf().parent }
    }

    /// The token before it in the file, of any kind.
    pub fn previous(self) -> Option<Self> {
        self.index.checked_sub(1).map(|index| Self { index, ..self })
    }

    /// The token after it in the file, of any kind.
    pub fn next(self) -> Option<Self> {
        let index = self.index + 1;
        ((index as usize) < self.file.tree.leaves.len()).then_some(Self { index, ..self })
    }
}

impl fmt::Debug for Token<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{:?} {:?}", self.kind(), self.text())
    }
}
