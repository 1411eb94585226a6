//! The text of a model: what the host hands over, and its decoded form.

pub(crate) mod decode;
pub(crate) mod names;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use crate::graph::Span;
use decode::Decoded;

/// The most decoded text that a model may have, in bytes.
pub(crate) const MAX_TEXT: usize = 16 << 20;

/// Characters are counted ahead in blocks of this many bytes, so that a column is cheap on any line.
const BLOCK: usize = 64;

/// One file of a model, as an editor saved it.
#[derive(Clone, Copy, Debug)]
pub struct Source<'a> {
    name: &'a str,
    bytes: &'a [u8],
}

impl<'a> Source<'a> {
    /// A source in UTF-8, or in UTF-16 with a byte order mark. Diagnostics call it `name`.
    pub fn new(name: &'a str, bytes: &'a (impl AsRef<[u8]> + ?Sized)) -> Self {
        Self { name, bytes: bytes.as_ref() }
    }
}

/// How a source joins the ones before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    /// It goes on where the last one stopped.
    Continuation,
    /// It has an implicit `modify` before it.
    NewSection,
    /// It is such a section, which the library has written from overrides.
    Overrides,
    /// It is a lone expression, and no part of the model.
    Probe,
    /// It is a lone test, or the rules of a persona. These are no part of the model either.
    Milestone,
    Persona,
}

impl Role {
    pub fn is_of_model(self) -> bool {
        matches!(self, Self::Continuation | Self::NewSection | Self::Overrides)
    }
}

/// Decoded sources, in which every line ends in `\n`. A clone shares the text.
#[derive(Clone, Debug, Default)]
pub struct Texts {
    texts: Vec<Arc<Text>>,
    length: usize,
    too_long: Option<u32>,
    /// The handles of what gets meters. They are kept here, so that every variant of a program has them.
    pub(crate) metered: Vec<u64>,
}

#[derive(Debug)]
struct Text {
    name: Box<str>,
    text: Box<str>,
    is_damaged: bool,
    role: Role,
    index: OnceLock<LineIndex>,
}

#[derive(Debug)]
struct LineIndex {
    line_starts: Vec<u32>,
    characters_before_block: Vec<u32>,
}

impl Texts {
    pub(crate) fn of(sources: &[Source<'_>]) -> Self {
        let mut texts = Self::default();
        sources.iter().for_each(|&source| texts.push(source, false));
        texts
    }

    /// Adds a source. With `new_section` it amends the others, as if it began with `modify`.
    pub fn push(&mut self, source: Source<'_>, new_section: bool) {
        self.push_as(source, if new_section { Role::NewSection } else { Role::Continuation });
    }

    /// Adds a lone expression, to be compiled at the top level into the graph's probes.
    pub fn push_probe(&mut self, source: Source<'_>) {
        self.push_as(source, Role::Probe);
    }

    pub(crate) fn push_as(&mut self, source: Source<'_>, role: Role) {
        let decoded = decode::decode(source.bytes, MAX_TEXT.saturating_sub(self.length));
        let Decoded { text, is_damaged } = decoded.unwrap_or_else(|| {
            self.too_long.get_or_insert(self.texts.len() as u32);
            Decoded::default()
        });
        self.length += text.len();
        let index = OnceLock::new();
        self.texts.push(Arc::new(Text {
            name: source.name.into(),
            text: text.into(),
            is_damaged,
            role,
            index,
        }));
    }

    /// The same sources, with other text in some spans, which do not overlap.
    pub(crate) fn edited(&self, edits: &BTreeMap<Span, String>) -> Self {
        let (mut texts, mut edits) = (self.clone(), edits.iter().peekable());
        while let Some(source) = edits.peek().map(|(span, _)| span.source) {
            let (old, mut text, mut done) = (&self.texts[source as usize], String::new(), 0);
            while let Some((span, new)) = edits.next_if(|(span, _)| span.source == source) {
                text.extend([&old.text[done..span.start as usize], new]);
                done = span.end as usize;
            }
            text += &old.text[done..];
            texts.length = texts.length + text.len() - old.text.len();
            let (name, text, index) = (old.name.clone(), text.into(), OnceLock::new());
            texts.texts[source as usize] = Arc::new(Text { name, text, index, ..**old });
            if texts.length > MAX_TEXT {
                texts.too_long.get_or_insert(source);
            }
        }
        texts
    }

    /// How many sources there are, probes included.
    pub fn count(&self) -> u32 {
        self.texts.len() as u32
    }

    /// A source's name.
    pub fn name(&self, source: u32) -> &str {
        &self.texts[source as usize].name
    }

    /// A source's decoded text.
    pub fn text(&self, source: u32) -> &str {
        &self.texts[source as usize].text
    }

    /// The text in a span.
    pub fn slice(&self, span: Span) -> &str {
        &self.text(span.source)[span.start as usize..span.end as usize]
    }

    /// The line and column at which a span starts, both from 1. Columns count characters.
    pub fn position(&self, span: Span) -> (u32, u32) {
        let text = &self.texts[span.source as usize];
        let starts = &text.index().line_starts;
        let line = starts.partition_point(|&start| start <= span.start);
        (line as u32, text.characters_before(span.start) - text.characters_before(starts[line - 1]) + 1)
    }

    /// Does now what [`Self::position`] would do first.
    pub(crate) fn index_lines(&self) {
        self.texts.iter().for_each(|text| _ = text.index());
    }

    /// Whether the replacement character in a source stands for bytes that could not be read.
    pub(crate) fn is_damaged(&self, source: u32) -> bool {
        self.texts[source as usize].is_damaged
    }

    /// Whether a source is a table, and so no model text.
    pub(crate) fn is_table(&self, source: u32) -> bool {
        self.role(source).is_of_model() && names::has_ending(self.name(source), names::TABLE_ENDINGS)
    }

    pub(crate) fn role(&self, source: u32) -> Role {
        self.texts[source as usize].role
    }

    /// The first source that did not fit in [`MAX_TEXT`]. Its text was not kept.
    pub(crate) fn too_long(&self) -> Option<u32> {
        self.too_long
    }
}

impl Text {
    fn index(&self) -> &LineIndex {
        self.index.get_or_init(|| {
            let after_line_ends = self.text.match_indices('\n').map(|(at, _)| at as u32 + 1);
            let running_counts = self.text.as_bytes().chunks(BLOCK).scan(0, |count, block| {
                *count += count_characters(block);
                Some(*count)
            });
            LineIndex {
                line_starts: std::iter::once(0).chain(after_line_ends).collect(),
                characters_before_block: std::iter::once(0).chain(running_counts).collect(),
            }
        })
    }

    fn characters_before(&self, offset: u32) -> u32 {
        let block = offset as usize / BLOCK;
        let rest = &self.text.as_bytes()[block * BLOCK..offset as usize];
        self.index().characters_before_block[block] + count_characters(rest)
    }
}

fn count_characters(utf8: &[u8]) -> u32 {
    utf8.iter().filter(|&&byte| byte & 0xc0 != 0x80).count() as u32
}
