//! What the text pane needs: colours, diagnostics, a merge, and the edits that lead to a typed text.

use std::cell::RefCell;
use std::path::Path;

use anyhow::Result;
use diffy::{ConflictStyle, DiffOptions, IncompleteHunkStyle, MergeOptions};
use micromach::tooling::syntax::{File, NodeKind, Syntax, Token, TokenKind};
use micromach::tooling::text;
use micromach::{CompileError, Diagnostic, Program, Severity, Source};
use micromach_edit::Edit;
use micromach_tasks::files;
use serde_json::{Value, json};

use super::document::Document;
use crate::commands::check::to_json;

const MOST_PROBLEMS: usize = 100;

/// The classes of `drawing.css`.
const STYLES: [&str; 6] = ["comment", "keyword", "number", "string", "arrow", "declared"];

/// What would come of saving some files.
pub struct Trial {
    pub compiled: Result<Program, CompileError>,
    syntax: Option<Syntax>,
    /// Each file that they name but may not, and why. It is not read.
    pub out_of_reach: Vec<(String, anyhow::Error)>,
}

impl Trial {
    pub fn new(document: &Document, changed: &[(usize, Vec<u8>)]) -> Self {
        let bytes = |index: usize| changed.iter().find(|it| it.0 == index).map(|it| &*it.1);
        let bytes = |index: usize| bytes(index).unwrap_or(document.texts[index].bytes());
        let given: Vec<_> =
            (0..document.given).map(|it| Source::new(&document.texts[it].name, bytes(it))).collect();
        let (syntax, mut out_of_reach) = (RefCell::new(None), Vec::new());
        let compile = |sources: &[Source<'_>]| {
            let (parsed, compiled) = Syntax::compile(sources);
            syntax.replace(Some(parsed));
            compiled
        };
        let fetched = files::fetching_by(&given, compile, |name, limit| {
            if let Some(index) = document.texts.iter().position(|it| it.name == name) {
                return Ok(bytes(index).into());
            }
            if let Err(why) = document.reach.check(name) {
                out_of_reach.push((name.into(), why));
                anyhow::bail!("it is out of reach");
            }
            files::read(Path::new(name), limit)
        });
        Self { compiled: fetched.result, syntax: syntax.into_inner(), out_of_reach }
    }
}

pub fn check(document: &Document, index: usize, typed: &str) -> Option<Value> {
    let name = &document.texts.get(index)?.name;
    let trial = Trial::new(document, &[(index, saved(document, index, typed)?)]);
    let mut diagnostics: Vec<_> =
        trial.compiled.as_ref().map_or_else(CompileError::diagnostics, Program::warnings).iter().collect();
    diagnostics.sort_by_key(|it| it.severity() != Severity::Error);
    let file = trial.syntax.as_ref()?.files().find(|it| it.name() == name);
    let problems = diagnostics.into_iter().take(MOST_PROBLEMS).map(|it| {
        let mut problem = to_json(it);
        problem["range"] = json!(file.filter(|_| it.file() == name).map(|file| range(file.text(), it)));
        if let Some((_, why)) =
            trial.out_of_reach.iter().find(|(name, _)| Some(&**name) == it.missing_source())
        {
            (problem["message"], problem["help"]) = (why.to_string().into(), Value::Null);
        }
        problem
    });
    Some(
        json!({"spans": file.map_or(Vec::new(), spans), "styles": STYLES, "problems": problems.collect::<Value>()}),
    )
}

/// The bytes of a file whose text is now `typed`. Lines that are the same keep theirs.
pub fn saved(document: &Document, index: usize, typed: &str) -> Option<Vec<u8>> {
    let file = document.texts.get(index)?;
    // A mark that was pasted at the start is no part of the text.
    let (old, new) = (file.decoded(), text::decode(typed.as_bytes(), usize::MAX)?.text);
    // Comparing lines can be slow, and matters only where line ends are mixed or bytes are damaged.
    let with = |text: &str| {
        let whole = Edit { file: index, range: 0..old.len(), text: text.into() };
        micromach_edit::apply(index, file.bytes(), &[whole])
    };
    if with(&old) == file.bytes() {
        return Some(with(&new));
    }
    let (old_starts, new_starts) = (line_starts(&old), line_starts(&new));
    let patch = DiffOptions::new().set_context_len(0).create_patch(&old, &new);
    let edits = patch.hunks().iter().map(|hunk| {
        let bytes = |lines: diffy::HunkRange, starts: &[usize]| {
            let first = lines.start() - usize::from(!lines.is_empty());
            starts[first]..starts[first + lines.len()]
        };
        let (range, text) =
            (bytes(hunk.old_range(), &old_starts), &new[bytes(hunk.new_range(), &new_starts)]);
        // The ends of a changed line may hold its own line end, or bytes that cannot be decoded.
        let head = common(old[range.clone()].chars(), text.chars());
        let tail = common(old[range.start + head..range.end].chars().rev(), text[head..].chars().rev());
        Edit {
            file: index,
            range: range.start + head..range.end - tail,
            text: text[head..text.len() - tail].into(),
        }
    });
    Some(micromach_edit::apply(index, file.bytes(), &edits.collect::<Vec<_>>()))
}

fn line_starts(text: &str) -> Vec<usize> {
    std::iter::once(0).chain(text.match_indices('\n').map(|(end, _)| end + 1)).chain([text.len()]).collect()
}

/// For how many bytes two texts agree.
fn common(first: impl Iterator<Item = char>, second: impl Iterator<Item = char>) -> usize {
    first.zip(second).take_while(|(first, second)| first == second).map(|(it, _)| it.len_utf8()).sum()
}

/// Joins what was typed and what was saved meanwhile. Where both changed the same lines, it has both.
pub fn merge(base: &str, typed: &str, saved: &str) -> Value {
    let mut options = MergeOptions::new();
    options.set_conflict_style(ConflictStyle::Merge).set_incomplete_hunk_style(IncompleteHunkStyle::Git);
    match options
        .merge(base, typed, saved)
        .or_else(|marked| with_both_additions(base, typed, saved).ok_or(marked))
    {
        Ok(text) => json!({"text": text, "isClean": true}),
        Err(text) => {
            let text = text.replace("<<<<<<< ours\n", "<<<<<<< typed here\n");
            json!({"text": text.replace(">>>>>>> theirs\n", ">>>>>>> on disk\n"), "isClean": false})
        }
    }
}

/// The merge, if the two clash only by adding lines at one place. Typing and drawing both do, at a model's end.
fn with_both_additions(base: &str, typed: &str, saved: &str) -> Option<String> {
    const MARKS: [&str; 3] = ["<<<<<<< ours\n", "||||||| original\n=======\n", ">>>>>>> theirs\n"];
    let mut options = MergeOptions::new();
    options.set_conflict_style(ConflictStyle::Diff3).set_incomplete_hunk_style(IncompleteHunkStyle::Git);
    let marked = options.merge(base, typed, saved).err()?;
    let is_own = MARKS.iter().all(|mark| !typed.contains(mark) && !saved.contains(mark));
    let are_additions = marked.matches(MARKS[0]).count() == marked.matches(MARKS[1]).count();
    (is_own && are_additions).then(|| MARKS.iter().fold(marked, |text, mark| text.replace(mark, "")))
}

fn spans(file: File<'_>) -> Vec<usize> {
    let (mut spans, mut end) = (Vec::new(), 0);
    for token in file.root().tokens() {
        let start = end;
        end += units(token.text());
        let style = style(token).and_then(|style| STYLES.iter().position(|&it| it == style));
        spans.extend(style.into_iter().flat_map(|style| [start, end, style]));
    }
    spans
}

fn style(token: Token<'_>) -> Option<&'static str> {
    match (token.kind(), token.parent().kind()) {
        (TokenKind::LineComment | TokenKind::BlockComment, _) => Some("comment"),
        (TokenKind::Keyword, _) => Some("keyword"),
        (TokenKind::Number, _) => Some("number"),
        (TokenKind::String, _) => Some("string"),
        (TokenKind::Sign, NodeKind::Arrow) => Some("arrow"),
        (TokenKind::Name, NodeKind::Name) => Some("declared"),
        _ => None,
    }
}

fn range(text: &str, diagnostic: &Diagnostic) -> [usize; 2] {
    let span = text::span_of(diagnostic);
    [span.start, span.end].map(|offset| units(&text[..text.floor_char_boundary(offset as usize)]))
}

/// The length of a text as JavaScript counts it.
pub fn units(text: &str) -> usize {
    if text.is_ascii() { text.len() } else { text.encode_utf16().count() }
}

/// The bytes that so many of those units take.
pub fn bytes_before(text: &str, mut units: usize) -> usize {
    let fits = |it: &char| units.checked_sub(it.len_utf16()).map(|rest| units = rest).is_some();
    text.chars().take_while(fits).map(char::len_utf8).sum()
}
