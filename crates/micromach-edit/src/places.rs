//! Where nodes are drawn. That is a comment at the end of the model's first file, so it has no part in
//! the fingerprint:
//!
//! ```text
//! /* places
//! mine 40 80
//! gold 200 80
//! */
//! ```
//!
//! A line of it that is no place is left alone. Edits from two calls may overlap, so apply each call's by themselves.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use micromach::tooling::syntax::{File, TokenKind};

use crate::Edit;

/// The centre of a node, in the diagram's units. `y` grows downwards.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    /// The node's path.
    pub path: String,
    /// How far right it is.
    pub x: i32,
    /// How far down it is.
    pub y: i32,
}

/// The places in a file, in its order. Of two for one path, the later counts.
pub fn read(file: File<'_>) -> Vec<Place> {
    let lines = Comment::of(file).map_or(Vec::new(), |comment| comment.lines);
    let last: HashMap<_, _> = lines.iter().map(|line| (line.path, line.start)).collect();
    let lines = lines.iter().filter(|line| last[line.path] == line.start);
    lines.map(|line| Place { path: line.path.into(), x: line.x, y: line.y }).collect()
}

/// Moves the nodes that have places, and adds the others. It passes over a path that no model can have, and
/// adds nothing to a file that ends within a comment.
pub fn set(file: File<'_>, places: &[Place]) -> Vec<Edit> {
    let places = || places.iter().filter(|place| can_be_written(&place.path));
    let wanted: HashMap<_, _> = places().map(|place| (&*place.path, (place.x, place.y))).collect();
    let (comment, mut edits, mut written) = (Comment::of(file), Vec::new(), HashSet::new());
    for line in comment.iter().flat_map(|comment| &comment.lines) {
        written.insert(line.path);
        if let Some((x, y)) = wanted.get(line.path).filter(|&&place| place != (line.x, line.y)) {
            edits.push(Edit::new(file, line.path_range().end..line.end, format!(" {x} {y}")));
        }
    }
    let new =
        places().filter(|place| written.insert(&place.path)).map(|place| (&place.path, wanted[&*place.path]));
    let new: String = new.map(|(path, (x, y))| format!("{path} {x} {y}\n")).collect();
    if !new.is_empty() {
        edits.extend(match comment {
            Some(comment) => Some(comment.append(file, new)),
            None => new_comment(file, &new),
        });
    }
    edits
}

/// Gives the places of each old path, and of all within it, to its new one. Any that were left under that go.
pub fn rename(file: File<'_>, old_and_new: &[(&str, &str)]) -> Vec<Edit> {
    let changes: HashMap<_, _> =
        old_and_new.iter().copied().filter(|&(old, new)| old != new && can_be_written(new)).collect();
    let taken: HashSet<_> = changes.values().copied().collect();
    let edit = |line: &Line<'_>| match starts(line.path).find_map(|start| changes.get_key_value(start)) {
        Some((old, &new)) => Some(Edit::new(file, line.start..line.start + old.len(), new)),
        None => line.is_within(&taken).then(|| line.removal(file)),
    };
    Comment::of(file).iter().flat_map(|comment| &comment.lines).filter_map(edit).collect()
}

/// Removes the places of these paths and of all within them, and the comment once it is empty.
pub fn remove(file: File<'_>, paths: &[&str]) -> Vec<Edit> {
    let Some(comment) = Comment::of(file) else { return Vec::new() };
    let paths = paths.iter().copied().collect();
    let gone = comment.lines.iter().filter(|line| line.is_within(&paths));
    let (edits, text): (Vec<_>, _) = (gone.map(|line| line.removal(file)).collect(), file.text());
    let filled = text[comment.body.clone()].lines().filter(|line| !line.trim().is_empty()).count();
    if edits.is_empty() || edits.len() < filled {
        return edits;
    }
    let (before, after) = (&text[..comment.range.start], &text[comment.range.end..]);
    match (after.trim().is_empty(), before.trim_end().len()) {
        (true, 0) => vec![Edit::new(file, 0..text.len(), "")],
        (true, end) => vec![Edit::new(file, end..text.len(), "\n")],
        (false, _) => vec![Edit::new(file, comment.range, if after.starts_with('\n') { "" } else { "\n" })],
    }
}

/// The paths of all that a path is within, and then itself.
pub fn starts(path: &str) -> impl Iterator<Item = &str> {
    path.match_indices(['.', '[']).map(|(end, _)| &path[..end]).chain([path])
}

fn can_be_written(path: &str) -> bool {
    !path.is_empty() && !path.contains(char::is_whitespace) && !path.contains("*/")
}

fn new_comment(file: File<'_>, lines: &str) -> Option<Edit> {
    let (text, last) = (file.text(), file.root().tokens().next_back());
    if last.is_some_and(|last| last.kind() == TokenKind::BlockComment && inside(last.text()).is_none()) {
        return None;
    }
    let line_ends = if text.is_empty() { 2 } else { text.len() - text.trim_end_matches('\n').len() };
    let gap = "\n".repeat(2_usize.saturating_sub(line_ends));
    Some(Edit::new(file, text.len()..text.len(), format!("{gap}/* places\n{lines}*/\n")))
}

fn inside(comment: &str) -> Option<&str> {
    comment.strip_prefix("/*")?.strip_suffix("*/")
}

struct Comment<'a> {
    range: Range<usize>,
    /// From the line after its heading up to its `*/`.
    body: Range<usize>,
    lines: Vec<Line<'a>>,
}

impl<'a> Comment<'a> {
    /// The last, wherever it is, as statements may have been typed after it.
    fn of(file: File<'a>) -> Option<Self> {
        let comments = file.root().tokens().filter(|token| token.kind() == TokenKind::BlockComment);
        comments.rev().find_map(|token| {
            let (_, text) = inside(token.text())?.split_once('\n').filter(|it| it.0.trim() == "places")?;
            let end = token.range().end - 2;
            let (body, mut lines) = (end - text.len()..end, Vec::new());
            let mut start = body.start;
            for line in text.split_inclusive('\n') {
                lines.extend(Line::read(line, start));
                start += line.len();
            }
            Some(Self { range: token.range(), body, lines })
        })
    }

    fn append(&self, file: File<'_>, lines: String) -> Edit {
        let before = file.text()[..self.body.end].trim_end_matches([' ', '\t']);
        let (at, gap) = if before.ends_with('\n') { (before.len(), "") } else { (self.body.end, "\n") };
        Edit::new(file, at..at, format!("{gap}{lines}"))
    }
}

struct Line<'a> {
    path: &'a str,
    x: i32,
    y: i32,
    /// Where its path starts, and where its last number ends.
    start: usize,
    end: usize,
    /// With its indentation and its line end.
    whole: Range<usize>,
}

impl<'a> Line<'a> {
    fn read(text: &'a str, at: usize) -> Option<Self> {
        let mut words = text.split_whitespace();
        let (path, x, y) = (words.next()?, words.next()?.parse().ok()?, words.next()?.parse().ok()?);
        let (start, end) = (at + text.len() - text.trim_start().len(), at + text.trim_end().len());
        words.next().is_none().then_some(Self { path, x, y, start, end, whole: at..at + text.len() })
    }

    fn path_range(&self) -> Range<usize> {
        self.start..self.start + self.path.len()
    }

    fn is_within(&self, paths: &HashSet<&str>) -> bool {
        starts(self.path).any(|start| paths.contains(start))
    }

    fn removal(&self, file: File<'_>) -> Edit {
        Edit::new(file, self.whole.clone(), "")
    }
}
