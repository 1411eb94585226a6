//! Errors and warnings about a model's text.

mod advice;
mod code;
mod report;
mod speller;

use std::borrow::Cow;
use std::fmt;
use std::ops::Range;

pub use advice::Fix;
pub(crate) use advice::{Advice, Help};
pub(crate) use code::Code;
pub(crate) use report::{Flaw, Report, flaw, report};
pub(crate) use speller::Speller;

use crate::graph::Span;
use crate::source::{Source, Texts};

/// How many bytes of a long line are shown on either side of a problem's start.
const WINDOW: usize = 160;

/// Whether a diagnostic stops a model from compiling.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Severity {
    /// The model does not compile.
    Error,
    /// The model compiles, but may not do what its author meant.
    Warning,
}

impl fmt::Display for Severity {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(if *self == Self::Error { "error" } else { "warning" })
    }
}

/// An error or warning, with all that is needed to show it. `Display` renders it as plain text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    code: &'static str,
    file: Box<str>,
    line: u32,
    column: u32,
    message: Box<str>,
    help: Option<Box<str>>,
    source_line: Box<str>,
    highlight: Range<usize>,
    detail: Box<Detail>,
}

/// What only programs ask for. It is apart so that a diagnostic stays small enough to be an `Err`.
#[derive(Clone, Debug, PartialEq, Eq)]
struct Detail {
    span: Span,
    fix: Option<Fix>,
    missing_source: Option<Box<str>>,
}

impl Diagnostic {
    /// A `code` that starts with `W` makes a warning.
    pub(crate) fn new(
        texts: &Texts,
        code: &'static str,
        span: Span,
        message: &str,
        help: Option<&str>,
    ) -> Self {
        let (line, column) = texts.position(span);
        let (source_line, highlight) = excerpt(texts.text(span.source), span);
        let (file, message) = (texts.name(span.source).into(), printable(message).into());
        let help = help.map(|help| printable(help).into());
        let source_line = source_line.into();
        let detail = Box::new(Detail { span, fix: None, missing_source: None });
        Self { code, file, line, column, message, help, source_line, highlight, detail }
    }

    /// Whether it is an error or a warning.
    pub fn severity(&self) -> Severity {
        if self.code.starts_with('W') { Severity::Warning } else { Severity::Error }
    }

    /// A code that stays the same between releases, such as `E012` or `W003`.
    pub fn code(&self) -> &'static str {
        self.code
    }

    /// The name of the source.
    pub fn file(&self) -> &str {
        &self.file
    }

    /// The line, from 1.
    pub fn line(&self) -> u32 {
        self.line
    }

    /// The column, from 1, in characters.
    pub fn column(&self) -> u32 {
        self.column
    }

    /// What is wrong, in one line.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// How to put it right, where that is known.
    pub fn help(&self) -> Option<&str> {
        self.help.as_deref()
    }

    /// The name under which a file that the model uses must be passed among the sources, if it was not.
    /// It starts with the folder of the source that asks for it, and has `/` between folders.
    pub fn missing_source(&self) -> Option<&str> {
        self.detail.missing_source.as_deref()
    }

    /// The line of source, without its line end. A very long one is cut short with `…`.
    pub fn source_line(&self) -> &str {
        &self.source_line
    }

    /// The bytes of [`Self::source_line`] that are at fault. It is empty where something is missing.
    pub fn highlight(&self) -> Range<usize> {
        self.highlight.clone()
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { code, file, line, column, message, source_line, .. } = self;
        let margin = " ".repeat(line.ilog10() as usize + 1);
        let before = source_line[..self.highlight.start].chars();
        let indent: String = before.map(|character| if character == '\t' { '\t' } else { ' ' }).collect();
        let carets = "^".repeat(source_line[self.highlight()].chars().count().max(1));
        writeln!(out, "{file}:{line}:{column}: {}[{code}]: {message}", self.severity())?;
        write!(out, " {line} | {source_line}\n {margin} | {indent}{carets}")?;
        self.help().map_or(Ok(()), |help| write!(out, "\n {margin} = help: {help}"))
    }
}

impl std::error::Error for Diagnostic {}

/// All the text that a diagnostic is about, which may be empty or run over several lines.
pub fn span_of(diagnostic: &Diagnostic) -> Span {
    diagnostic.detail.span
}

/// The edits that each put it right, where its help is exact.
pub fn fixes(diagnostic: &Diagnostic) -> &[Fix] {
    diagnostic.detail.fix.as_slice()
}

/// An error in a text that a tool reads itself, such as a formula. `range` counts bytes of `text`,
/// whose lines end in `\n`.
pub fn error_in(
    (name, text): (&str, &str),
    code: &'static str,
    range: Range<usize>,
    message: &str,
    help: Option<&str>,
) -> Diagnostic {
    let mut texts = Texts::default();
    texts.push_probe(Source::new(name, text));
    let within = |at| texts.text(0).floor_char_boundary(at) as u32;
    let span = Span { source: 0, start: within(range.start), end: within(range.end) };
    Diagnostic::new(&texts, code, span, message, help)
}

/// "did you mean `gold`?", if one of the candidates is near the word.
pub fn suggest<'a>(word: &str, candidates: impl Iterator<Item = &'a str>) -> Option<String> {
    Speller::default().suggest(word, candidates).map(|help| help.text)
}

/// The line on which `span` starts, and the part of it that `span` covers.
fn excerpt(text: &str, span: Span) -> (String, Range<usize>) {
    let start = span.start as usize;
    let from = text.ceil_char_boundary(start.saturating_sub(WINDOW));
    let to = text.floor_char_boundary(start + WINDOW);
    let (cut_before, from) = match text[from..start].rfind('\n') {
        Some(line_end) => (false, from + line_end + 1),
        None => (from > 0, from),
    };
    let (cut_after, to) = match text[start..to].find('\n') {
        Some(line_end) => (false, start + line_end),
        None => (to < text.len(), to),
    };
    let end = to.min(span.end as usize);
    let [before, within, after] = [from..start, start..end, end..to].map(|part| printable(&text[part]));
    let [opening, closing] = [cut_before, cut_after].map(|is_cut| if is_cut { "…" } else { "" });
    let highlight_start = opening.len() + before.len();
    let highlight = highlight_start..highlight_start + within.len();
    let line = [opening, &before, &within, &after, closing].concat();
    (line, highlight)
}

/// Control characters would upset a terminal, and a zero would end a C string.
fn printable(text: &str) -> Cow<'_, str> {
    // Most text is plain ASCII, which a loop with no early exit can tell many bytes at a time.
    if text.bytes().fold(true, |is_plain, byte| is_plain & matches!(byte, b' '..=b'~')) {
        return text.into();
    }
    text.replace(|character: char| character.is_control() && character != '\t', "\u{fffd}").into()
}
