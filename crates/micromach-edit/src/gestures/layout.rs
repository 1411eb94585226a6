//! Puts a statement among others, and takes words out, with the space that a person would leave.

use std::collections::HashSet;
use std::ops::Range;

use micromach::tooling::syntax::{File, Node, NodeKind, Token, TokenKind};

use super::tree;
use crate::Edit;
use crate::lines::end_of_line;

/// Writes a statement on the line after another. It shares that one's line if more follows there.
pub fn after(neighbour: Node<'_>, statement: &str, is_new_paragraph: bool) -> Edit {
    let file = neighbour.file();
    let Some(end) = end_of_line(neighbour) else {
        let end = neighbour.range().end;
        let gap = if file.token_at(end).is_some_and(|it| it.kind() == TokenKind::Space) { "" } else { " " };
        return Edit::new(file, end..end, format!("  {statement}{gap}"));
    };
    let gap = if is_new_paragraph { "\n\n" } else { "\n" };
    Edit::new(file, end..end, format!("{gap}{}{statement}", indentation(neighbour)))
}

/// Writes the first statement of a file or a block. It follows the comments that are there, but for the places.
pub fn first_in(body: Node<'_>, statement: &str) -> Edit {
    let file = body.file();
    if body.kind() == NodeKind::Block {
        let end = body.range().end - 1;
        let start = file.text()[..end].trim_end_matches([' ', '\t']).len();
        let (outer, step) = (indentation(body), indentation_step(file));
        return match file.text()[..start].ends_with('\n') {
            true => Edit::new(file, start..start, format!("{outer}{step}{statement}\n")),
            false => Edit::new(file, start..end, format!("\n{outer}{step}{statement}\n{outer}")),
        };
    }
    let is_places = |it: &Token<'_>| it.text().lines().next().is_some_and(|it| it.trim_end() == "/* places");
    if let Some(places) = body.tokens().find(is_places).map(|it| it.range().start) {
        return Edit::new(file, places..places, format!("{statement}\n\n"));
    }
    let text = file.text();
    let line_ends = if text.trim().is_empty() { 2 } else { text.len() - text.trim_end_matches('\n').len() };
    let gap = "\n".repeat(2_usize.saturating_sub(line_ends));
    Edit::new(file, text.len()..text.len(), format!("{gap}{statement}\n"))
}

/// Whether an empty line stands between two phrases of one file.
pub fn are_apart(first: Node<'_>, second: Node<'_>) -> bool {
    let between = &first.file().text()[first.range().end..second.range().start];
    let mut lines = between.split('\n').skip(1).peekable();
    std::iter::from_fn(|| lines.next().filter(|_| lines.peek().is_some())).any(|it| it.trim().is_empty())
}

/// That of the line on which a phrase starts.
fn indentation(node: Node<'_>) -> &str {
    let before = &node.file().text()[..node.range().start];
    let line = &before[before.rfind('\n').map_or(0, |end| end + 1)..];
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

/// How far the file indents a block.
fn indentation_step(file: File<'_>) -> &str {
    let blocks = file.root().descendants().filter(|it| it.kind() == NodeKind::Block);
    let mut steps = blocks.filter_map(|it| indentation(it.children().next()?).strip_prefix(indentation(it)));
    steps.find(|step| !step.is_empty()).unwrap_or("  ")
}

/// Removes phrases, but not the comments within them.
pub fn removal(phrases: &[Node<'_>]) -> Vec<Edit> {
    removal_of_words(phrases.iter().flat_map(|&phrase| tree::words(phrase)).collect())
}

/// Removes words. Of the gaps around and between those that follow each other, one stays.
pub fn removal_of_words(mut words: Vec<Token<'_>>) -> Vec<Edit> {
    let key = |token: &Token<'_>| (token.parent().file().index(), token.range().start);
    words.sort_by_key(key);
    let (mut doomed, mut edits): (HashSet<_>, _) = (words.iter().map(key).collect(), Vec::new());
    for word in words {
        if !doomed.contains(&key(&word)) {
            continue;
        }
        let is_space = |it: &Token<'_>| it.kind() == TokenKind::Space;
        let first = word.previous().filter(is_space).unwrap_or(word);
        let run = std::iter::successors(Some(first), |it| it.next());
        let run: Vec<_> = run.take_while(|it| is_space(it) || doomed.remove(&key(it))).collect();
        let (file, last) = (word.parent().file(), run[run.len() - 1]);
        let gaps: Vec<_> = run.iter().filter(|it| is_space(it)).map(|it| it.range()).collect();
        let whole = first.range().start..last.range().end;
        let kept = kept_space(file.text(), &whole, &gaps, [first.previous(), last.next()]);
        let mut done = whole.start;
        for range in kept.into_iter().chain(std::iter::once(whole.end..whole.end)) {
            edits.extend((done < range.start).then(|| Edit::new(file, done..range.start, "")));
            done = range.end;
        }
    }
    edits
}

/// What stays of a run of words and gaps between two neighbours.
fn kept_space(
    text: &str,
    whole: &Range<usize>,
    gaps: &[Range<usize>],
    neighbours: [Option<Token<'_>>; 2],
) -> Vec<Range<usize>> {
    let lines = |gap: &Range<usize>| text[gap.clone()].matches('\n').count();
    let line_start = |gap: &Range<usize>| text[gap.clone()].rfind('\n').map(|end| gap.start + end + 1);
    let first = gaps.first().filter(|it| it.start == whole.start);
    let last = gaps.last().filter(|it| it.end == whole.end);
    let widest = gaps.iter().rev().max_by_key(|it| (lines(it), if lines(it) == 0 { it.len() } else { 0 }));
    let kept = match neighbours.map(|it| it.map(Token::text)) {
        [None, _] => None,
        [_, None] => last,
        [_, Some("}")] if last.is_some_and(|it| lines(it) > 0) => last,
        [Some("{"), _] if first.is_some_and(|it| lines(it) > 0) => first,
        _ => widest,
    };
    // What follows on a line of its own keeps its own indentation.
    match (kept, last.and_then(line_start)) {
        (Some(gap), Some(start)) => vec![gap.start..line_start(gap).unwrap_or(gap.end), start..whole.end],
        (gap, _) => gap.cloned().into_iter().collect(),
    }
}
