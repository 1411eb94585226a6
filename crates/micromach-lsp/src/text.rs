//! One version of a file, and how a client's lines and columns lie in the compiler's decoded text.

use std::cell::OnceCell;
use std::iter::successors;
use std::ops;

use lsp_types::{Position, Range, TextEdit};
use micromach::Source;
use micromach::tooling::names::{file_named, is_table_file};
use micromach::tooling::syntax::{Syntax, Token, TokenKind};

/// What a client's columns count.
#[derive(Clone, Copy)]
pub enum Columns {
    Utf8,
    Utf16,
    Utf32,
}

impl Columns {
    fn width(self, character: char) -> usize {
        match self {
            Self::Utf8 => character.len_utf8(),
            Self::Utf16 => character.len_utf16(),
            Self::Utf32 => 1,
        }
    }
}

pub struct Text {
    pub name: String,
    /// As the client spells it, if it has the file open.
    pub uri: String,
    /// That of the client's buffer. A file on disk has none.
    pub version: Option<i32>,
    /// What the client shows. A buffer may start with a byte order mark.
    shown: String,
    /// A file's bytes, where they differ from that.
    bytes: Option<Vec<u8>>,
    columns: Columns,
    lines: OnceCell<Vec<Line>>,
    named: OnceCell<Vec<String>>,
}

/// A line of the client's. The compiler knows more line ends, so it may take it for several.
struct Line {
    /// Without its end.
    shown: ops::Range<usize>,
    decoded: usize,
}

impl Text {
    pub fn of_buffer(name: String, uri: String, version: i32, shown: String, columns: Columns) -> Self {
        let (lines, named) = Default::default();
        Self { name, uri, version: Some(version), shown, bytes: None, columns, lines, named }
    }

    pub fn of_file(name: &str, bytes: Vec<u8>, columns: Columns) -> Self {
        let shown = encoding_rs::UTF_8.decode(&bytes).0.into_owned();
        let bytes = (bytes != shown.as_bytes()).then_some(bytes);
        Self {
            version: None,
            bytes,
            ..Self::of_buffer(name.into(), crate::uris::of_file(name), 0, shown, columns)
        }
    }

    pub fn source(&self) -> Source<'_> {
        Source::new(&self.name, self.bytes.as_deref().unwrap_or(self.shown.as_bytes()))
    }

    /// Whether a word stands anywhere in it, and it is no Objective-C++, which also ends in `.mm`.
    pub fn may_name(&self, word: &str) -> bool {
        let is_foreign = |line: &str| line.starts_with("#import") || line.starts_with("#include");
        self.shown.contains(word) && !self.shown.lines().any(is_foreign)
    }

    /// The files that it asks for by `use` and `table`.
    pub fn named(&self) -> &[String] {
        self.named.get_or_init(|| {
            if is_table_file(&self.name) || !may_name_files(&self.shown) {
                return Vec::new();
            }
            Syntax::parse_part(&[self.source()]).file(0).root().tokens().filter_map(named_by).collect()
        })
    }

    fn lines(&self) -> &[Line] {
        self.lines.get_or_init(|| {
            let (mut lines, mut start, mut decoded) = (Vec::new(), 0, 0);
            let bytes = self.shown.as_bytes();
            while start <= bytes.len() {
                let length = bytes[start..].iter().take_while(|byte| !matches!(byte, b'\r' | b'\n')).count();
                let shown = start..start + length;
                start = shown.end + 1 + usize::from(bytes[shown.end..].starts_with(b"\r\n"));
                let line = Line { shown, decoded };
                decoded += 1 + match bytes[line.shown.clone()].is_ascii() {
                    true => length,
                    false => self.characters(&line).map(|(_, length)| length).sum(),
                };
                lines.push(line);
            }
            lines
        })
    }

    /// A line's characters, each with its bytes in the decoded text.
    fn characters(&self, line: &Line) -> impl Iterator<Item = (char, usize)> {
        let is_first = line.shown.start == 0 && self.bytes.is_none();
        self.shown[line.shown.clone()].char_indices().map(move |(at, character)| match character {
            '\u{feff}' if is_first && at == 0 => (character, 0),
            '\u{85}' | '\u{2028}' | '\u{2029}' => (character, 1),
            _ => (character, character.len_utf8()),
        })
    }

    /// Where an offset of the decoded text is.
    pub fn position(&self, offset: usize) -> Position {
        self.walk()(offset)
    }

    /// The same for many offsets in order, which reads a long line only once.
    pub fn walk(&self) -> impl FnMut(usize) -> Position {
        let mut reached = None;
        move |offset| {
            let number = self.lines().partition_point(|line| line.decoded <= offset) - 1;
            let line = &self.lines()[number];
            reached.take_if(|(last, _, _, _)| *last != number);
            let (_, rest, at, column) =
                reached.get_or_insert_with(|| (number, self.characters(line).peekable(), line.decoded, 0));
            while let Some((character, length)) = rest.next_if(|(_, length)| *at + length <= offset) {
                (*at, *column) = (*at + length, *column + self.columns.width(character));
            }
            Position::new(number as u32, *column as u32)
        }
    }

    pub fn range(&self, range: ops::Range<usize>) -> Range {
        Range::new(self.position(range.start), self.position(range.end))
    }

    /// The line of a position and the characters before it. What lies beyond an end counts as that end.
    fn up_to(&self, position: Position) -> (&Line, impl Iterator<Item = (char, usize)>) {
        let (line, mut left) = match self.lines().get(position.line as usize) {
            Some(line) => (line, Some(position.character as usize)),
            None => (&self.lines()[self.lines().len() - 1], Some(usize::MAX)),
        };
        let before = self.characters(line).take_while(move |&(character, _)| {
            left = left.and_then(|left| left.checked_sub(self.columns.width(character)));
            left.is_some()
        });
        (line, before)
    }

    /// The offset of a position in the decoded text.
    pub fn offset(&self, position: Position) -> usize {
        let (line, before) = self.up_to(position);
        line.decoded + before.map(|(_, length)| length).sum::<usize>()
    }

    /// What the client shows once it has replaced a range.
    pub fn changed(&self, range: Range, new: &str) -> String {
        let [start, end] = [range.start, range.end.max(range.start)].map(|position| {
            let (line, before) = self.up_to(position);
            line.shown.start + before.map(|(character, _)| character.len_utf8()).sum::<usize>()
        });
        [&self.shown[..start], new, &self.shown[end..]].concat()
    }

    /// An edit of the decoded text, with the file's own line ends.
    pub fn edit(&self, range: ops::Range<usize>, new: &str) -> TextEdit {
        let line_end = match self.lines() {
            [first, second, ..] => &self.shown[first.shown.end..second.shown.start],
            _ => "\n",
        };
        TextEdit::new(self.range(range), new.replace('\n', line_end))
    }
}

/// Whether a file's ending stands before a quote or a line's end, which spares most texts a second parse.
fn may_name_files(text: &str) -> bool {
    let ends_name = |before: &str| {
        let ending = |wanted: &str| before.get(before.len().saturating_sub(wanted.len())..);
        [".mm", ".mmach", ".csv", ".tsv"]
            .iter()
            .any(|it| ending(it).is_some_and(|end| end.eq_ignore_ascii_case(it)))
    };
    text.split(['"', '\'', '“', '”', '„', '‘', '’', '\n']).any(ends_name)
}

/// The file that the string of a `use` or a `table` asks for, also where a block above lacks its `}`.
pub fn named_by(string: Token<'_>) -> Option<String> {
    let mut inside = (string.kind() == TokenKind::String).then(|| string.text().chars())?;
    inside.next().and(inside.next_back())?;
    let mut before = successors(string.previous(), |it| it.previous()).filter(|it| !it.kind().is_trivia());
    let (distance, keyword) = if is_table_file(inside.as_str()) { (2, "table") } else { (0, "use") };
    before.nth(distance).filter(|it| it.text() == keyword)?;
    file_named(string.parent().file().name(), inside.as_str())
}
