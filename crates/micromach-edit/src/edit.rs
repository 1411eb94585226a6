//! Replacing parts of a file's text.

use std::ops::Range;

use micromach::tooling::syntax::File;

use crate::encoding::Encoding;

/// Other text for a part of a file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edit {
    /// The file's place among the sources.
    pub file: usize,
    /// The bytes of its decoded text that are replaced.
    pub range: Range<usize>,
    /// What replaces them. Its lines end in `\n`.
    pub text: String,
}

impl Edit {
    /// An edit of this file.
    pub fn new(file: File<'_>, range: Range<usize>, text: impl Into<String>) -> Self {
        Self { file: file.index(), range, text: text.into() }
    }
}

/// The bytes of the file at this place among the sources, after those of the edits that are for it.
///
/// All other bytes stay, even those that cannot be decoded. New text gets the file's encoding, and the line
/// end of its first line. Insertions at one offset keep their order.
///
/// # Panics
/// Two edits overlap.
pub fn apply(file: usize, bytes: &[u8], edits: &[Edit]) -> Vec<u8> {
    let (encoding, mark) = Encoding::of(bytes);
    let line_end = encoding.line_end(&bytes[mark..]);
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
    let [carriage_return, line_feed] = ["\r", "\n"].map(|it| encoding.encode(it));
    let mut append = |part: &[u8]| {
        // In a file that mixes line ends, two that meet would otherwise be read as one.
        if result.ends_with(&carriage_return) && part.starts_with(&line_feed) {
            result.extend(&line_feed);
        }
        result.extend(part);
    };
    for edit in in_order(file, edits) {
        append(&bytes[done..raw_offset(edit.range.start)]);
        append(&encoding.encode(&edit.text.replace('\n', line_end)));
        done = raw_offset(edit.range.end);
    }
    append(&bytes[done..]);
    result
}

/// The same as [`apply`], for a file's decoded text.
///
/// # Panics
/// Two edits overlap, or one does not lie between characters of the text.
pub fn apply_to_text(file: usize, text: &str, edits: &[Edit]) -> String {
    let (mut result, mut done) = (String::new(), 0);
    for edit in in_order(file, edits) {
        result.extend([&text[done..edit.range.start], &edit.text]);
        done = edit.range.end;
    }
    result + &text[done..]
}

fn in_order(file: usize, edits: &[Edit]) -> Vec<&Edit> {
    let mut edits: Vec<_> = edits.iter().filter(|edit| edit.file == file).collect();
    edits.sort_by_key(|edit| (edit.range.start, edit.range.end));
    assert!(edits.is_sorted_by(|first, second| first.range.end <= second.range.start), "edits overlap");
    edits
}
