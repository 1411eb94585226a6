//! Puts values into a model's files, and leaves every other byte as it is.

use std::collections::BTreeMap;
use std::ops::Range;

use micromach::tooling::overrides::Written;
use micromach::tooling::text;
use micromach::{Program, Source};
use micromach_balance::{Setup, Tuning};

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
        let mut edits = BTreeMap::<usize, Vec<_>>::new();
        for tuning in values {
            let written = Written::find(self.model, &tuning.name).map_err(Error::other)?;
            let (span, new) = (written.span, written.text_for(&tuning.value).map_err(Error::other)?);
            edits
                .entry(span.source as usize)
                .or_default()
                .push((span.start as usize..span.end as usize, new));
        }
        let tuned = Setup::new(self.model, values, &[]).map_err(Error::other)?.program;
        let changed: BTreeMap<_, _> = edits
            .into_iter()
            .map(|(place, edits)| (place, spliced(&self.contents[place].1, edits)))
            .collect();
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

/// Replaces ranges of the text that the bytes decode to.
fn spliced(bytes: &[u8], mut edits: Vec<(Range<usize>, String)>) -> Vec<u8> {
    edits.sort_unstable_by_key(|(range, _)| range.start);
    let (encoding, mark) = Encoding::of(bytes);
    let mut characters = encoding.characters(&bytes[mark..]).peekable();
    let (mut decoded, mut raw) = (0, mark);
    let mut raw_offset = |offset: usize| {
        while let Some((character, length)) = characters.next_if(|_| decoded < offset) {
            raw += length;
            decoded += match character {
                '\r' if characters.peek().is_some_and(|next| next.0 == '\n') => 0,
                '\u{85}' | '\u{2028}' | '\u{2029}' => 1,
                _ => character.len_utf8(),
            };
        }
        raw
    };
    let (mut result, mut done) = (Vec::new(), 0);
    for (range, text) in edits {
        result.extend(&bytes[done..raw_offset(range.start)]);
        result.extend(encoding.encode(&text));
        done = raw_offset(range.end);
    }
    result.extend(&bytes[done..]);
    result
}

/// Those that the compiler reads. A legacy encoding is UTF-8 with damage, which is kept as it is.
#[derive(Clone, Copy)]
enum Encoding {
    Utf8,
    Utf16 { is_big_endian: bool },
}

impl Encoding {
    /// With the length of its byte order mark.
    fn of(bytes: &[u8]) -> (Self, usize) {
        match bytes {
            [0xef, 0xbb, 0xbf, ..] => (Self::Utf8, 3),
            [0xff, 0xfe, ..] => (Self::Utf16 { is_big_endian: false }, 2),
            [0xfe, 0xff, ..] => (Self::Utf16 { is_big_endian: true }, 2),
            _ => (Self::Utf8, 0),
        }
    }

    /// Each with the number of its bytes.
    fn characters(self, bytes: &[u8]) -> Box<dyn Iterator<Item = (char, usize)> + '_> {
        let Self::Utf16 { is_big_endian } = self else {
            return Box::new(bytes.utf8_chunks().flat_map(|chunk| {
                let damage = (char::REPLACEMENT_CHARACTER, chunk.invalid().len());
                chunk.valid().chars().map(|it| (it, it.len_utf8())).chain((damage.1 > 0).then_some(damage))
            }));
        };
        let unit = if is_big_endian { u16::from_be_bytes } else { u16::from_le_bytes };
        let characters = char::decode_utf16(bytes.as_chunks().0.iter().copied().map(unit));
        Box::new(
            characters.map(|it| it.unwrap_or(char::REPLACEMENT_CHARACTER)).map(|it| (it, 2 * it.len_utf16())),
        )
    }

    fn encode(self, text: &str) -> Vec<u8> {
        match self {
            Self::Utf8 => text.into(),
            Self::Utf16 { is_big_endian: true } => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            Self::Utf16 { is_big_endian: false } => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        }
    }
}
