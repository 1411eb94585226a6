//! A diagnostic's help, and the edit that follows it where that is exact.

use std::ops::Range;

use crate::graph::Span;
use crate::source::Texts;

/// An edit that does what a diagnostic's help says.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fix {
    /// What it does, for a menu.
    pub title: String,
    /// The place of the source among the others.
    pub file: usize,
    /// The bytes of its decoded text that are replaced.
    pub range: Range<usize>,
    /// What replaces them.
    pub text: String,
}

/// A line of help.
#[derive(Clone)]
pub(crate) struct Advice {
    pub text: String,
    change: Option<Change>,
}

#[derive(Clone)]
enum Change {
    Replace(Span, String),
    /// Of what is at fault, with the space that it no longer needs.
    Removal,
    Respelling {
        wrong: String,
        right: String,
    },
}

impl Advice {
    /// Help that is followed by putting `new` in place of `span`.
    pub(crate) fn replacing(text: impl Into<String>, span: Span, new: impl Into<String>) -> Self {
        Self { text: text.into(), change: Some(Change::Replace(span, new.into())) }
    }

    /// "write `new`", in place of `span`.
    pub(crate) fn write(span: Span, new: &str) -> Self {
        Self::replacing(format!("write `{new}`"), span, new)
    }

    pub(crate) fn leave_out() -> Self {
        Self { text: "leave it out".into(), change: Some(Change::Removal) }
    }

    /// "did you mean `shown`?", which is followed by putting one word in place of the other.
    pub(crate) fn did_you_mean(shown: &str, wrong: &str, right: &str) -> Self {
        let change = Some(Change::Respelling { wrong: wrong.into(), right: right.into() });
        Self { text: format!("did you mean `{shown}`?"), change }
    }

    /// The same words, with their edit only if that is known to be right.
    pub(crate) fn exact_if(self, is_exact: bool) -> Self {
        Self { change: self.change.filter(|_| is_exact), ..self }
    }

    /// The edit, for a diagnostic at `fault`.
    pub(super) fn fix(&self, texts: &Texts, fault: Span) -> Option<Fix> {
        let (span, text) = match self.change.as_ref()? {
            Change::Replace(span, new) => (*span, new.as_str()),
            Change::Removal => removal(texts, fault),
            Change::Respelling { wrong, right } => (respelling(texts, fault, wrong, right)?, right.as_str()),
        };
        let title = match (texts.slice(span).trim(), text.trim()) {
            ("", "") => "Remove the space".into(),
            ("", new) => format!("Insert `{new}`"),
            (old, "") => format!("Remove `{old}`"),
            (_, new) => format!("Change to `{new}`"),
        };
        let range = span.start as usize..span.end as usize;
        Some(Fix { title, file: span.source as usize, range, text: text.into() })
    }
}

fn removal(texts: &Texts, span: Span) -> (Span, &'static str) {
    let text = texts.text(span.source);
    let (before, after) = (&text[..span.start as usize], &text[span.end as usize..]);
    if before.is_empty() || before.ends_with([' ', '\t', '\n', '-']) {
        let space = after.len() - after.trim_start_matches([' ', '\t']).len();
        return (Span { end: span.end + space as u32, ..span }, "");
    }
    (span, if after.is_empty() || after.starts_with(char::is_whitespace) { "" } else { " " })
}

/// Where the wrong word is written. There is no such place if it comes from a cell or a loop.
fn respelling(texts: &Texts, fault: Span, wrong: &str, right: &str) -> Option<Span> {
    let written = texts.slice(fault);
    let rest = written.trim_start_matches(['[', '"', ' ']);
    let start = fault.end - rest.len() as u32;
    let can_be_bare = right.starts_with(|first: char| first.is_alphabetic() || matches!(first, '_' | '$'));
    (rest.trim_end_matches([']', '"', ' ']) == wrong && (can_be_bare || written.contains('"')))
        .then_some(Span { start, end: start + wrong.len() as u32, ..fault })
}

impl From<String> for Advice {
    fn from(text: String) -> Self {
        Self { text, change: None }
    }
}

impl From<&str> for Advice {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

/// What [`report!`](super::report!) takes as help.
pub(crate) trait Help {
    fn advice(self) -> Option<Advice>;
}

impl<T: Into<Advice>> Help for T {
    fn advice(self) -> Option<Advice> {
        Some(self.into())
    }
}

impl<T: Into<Advice>> Help for Option<T> {
    fn advice(self) -> Option<Advice> {
        self.map(T::into)
    }
}
