//! Puts a rename's `moved` among those that are there.
//!
//! Moves apply in the order written. So the new one follows all that bring a save up to the old name.
//! But a `was` leads to whatever its node is called, and so must come after it.

use std::collections::HashSet;

use micromach::tooling::graph::Span;
use micromach::tooling::names::{Entity, EntityId, EntityKind, Move};
use micromach::tooling::syntax::Node;

use super::stakes::patches;
use super::{Refusal, refuse, replace};
use crate::Edit;
use crate::gestures::outside_loops;
use crate::lines::end_of_line;
use crate::names::{Index, start_with_comments};

/// The edits that take a save's state from an entity's name to the new one.
pub(super) fn write(index: &Index, id: EntityId, new: &str) -> Result<Vec<Edit>, Refusal> {
    let (entity, old) = (index.entity(id), &*index.entity(id).name);
    let moves: Vec<_> = index.names.moves.iter().copied().filter(|it| it.within == entity.within).collect();
    if let Some(taken) = moves.iter().find(|it| index.text(it.from) == old) {
        refuse!(
            "{} moves an earlier `{old}` to `{}`, and a name can be moved only once, so saves would lose this one; \
             remove that move when no save needs it",
            index.whereabouts(taken.from),
            index.text(taken.to)
        );
    }
    check_arrivals(index, entity.within, new)?;
    let bears =
        |it: &Move| [it.from, it.to].iter().any(|&path| [old, new].contains(&first_name(index, path)));
    let is_in_patch = |it: &Move| {
        let place = (it.from.source as usize, it.from.start as usize);
        patches(index, id).any(|patch| patch.file().index() == place.0 && patch.range().start < place.1)
    };
    if let Some(late) = moves.iter().find(|it| bears(it) && is_in_patch(it)) {
        refuse!(
            "`moved {old} to {new}` must follow the move on {}, where the model without that patch would lack it; \
             put that move beside the first declaration of `{old}`",
            index.whereabouts(late.from)
        );
    }
    let (mut edits, moved) = (Vec::new(), format!("moved {old} to {new}"));
    let undone = first_of_chain(index, &moves, new, old)?;
    let is_own = |it: &Move| it.is_was() && index.declares(id, it.to);
    let own = moves.iter().position(is_own);
    match undone.map(|place| moves[place]) {
        Some(first) if is_own(&first) => {
            return Ok(vec![replace(Span { end: first.from.start + new.len() as u32, ..first.from }, old)]);
        }
        Some(first) if first.is_was() => refuse!(
            "the `was {new}` on {} would lead saves in a circle; choose another name",
            index.whereabouts(first.from)
        ),
        Some(first) if index.text(first.to) == old && (own.is_none() || own > undone) => {
            return Ok(vec![replace(first.from, old), replace(first.to, new)]);
        }
        Some(first) => edits.extend(index.statement(first.from).map(removal)),
        None => {}
    }
    let last = moves.iter().rposition(|it| bears(it) && !is_own(it));
    let (span, goes_after) = match (own, last) {
        (Some(own), Some(last)) if own < last => refuse!(
            "the `was` on {} would come before the move on {}; write `moved {} to {}` in its place first",
            index.whereabouts(moves[own].from),
            index.whereabouts(moves[last].from),
            index.text(moves[own].from),
            index.text(moves[own].to),
        ),
        (_, Some(last)) if Some(last) != undone => (Some(moves[last].from), true),
        (Some(own), _) => (Some(moves[own].from), false),
        // The file that first declares it may be played without those that amend it.
        (None, _) => {
            let home = entity.declarations[0].source;
            (entity.declarations.iter().copied().rfind(|it| it.source == home), true)
        }
    };
    // A `moved` cannot stand in a `for`.
    let Some(statement) = span.and_then(|span| index.statement(span)).map(outside_loops) else {
        refuse!("there is no place for `{moved}`");
    };
    edits.push(if goes_after { after(statement, &moved) } else { before(statement, &moved) });
    Ok(edits)
}

fn first_name(index: &Index, path: Span) -> &str {
    index.text(path).split(['.', '[']).next().unwrap_or_default()
}

/// A move from a name that is in use again is harmless while it leads nowhere. If it came to lead to the new
/// name, it would take that name's place in each save that still has the old one.
fn check_arrivals(index: &Index, within: Option<EntityId>, new: &str) -> Result<(), Refusal> {
    let is_saved =
        |it: &&Entity| matches!(it.kind, EntityKind::Node(_) | EntityKind::Instance) && !it.is_deleted;
    let declared = index.names.entities.iter().filter(is_saved);
    let mut in_use: HashSet<_> = declared.clone().map(|it| (it.within, &*it.name)).collect();
    let members: HashSet<_> = declared.filter(|it| it.within.is_some()).map(|it| &*it.name).collect();
    let mut leading = HashSet::from([(within, new)]);
    for it in index.names.moves.iter().rev() {
        let (from, to) = (index.text(it.from), index.text(it.to));
        let from_outside = it.within != within && to.split('.').skip(1).any(|name| name == new);
        if from_outside || [to, first_name(index, it.to)].iter().any(|&to| leading.contains(&(it.within, to)))
        {
            let is_member = from.rsplit_once('.').is_some_and(|(_, last)| members.contains(last));
            if is_member || in_use.contains(&(it.within, from)) {
                refuse!(
                    "`{from}` is in use again, and the move on {} would take it to `{new}`; choose another name",
                    index.whereabouts(it.from)
                );
            }
            leading.insert((it.within, from));
        }
        in_use.insert((it.within, to));
    }
    Ok(())
}

/// The first of the moves that have led from the name `first` to `last`. To go back, it must be undone.
fn first_of_chain(index: &Index, moves: &[Move], first: &str, last: &str) -> Result<Option<usize>, Refusal> {
    let (mut names, mut start) = (vec![first], None);
    // A `was` in a loop renames a family if it keeps the subscripts.
    let renames = |it: &Move| {
        let [from, to] = [it.from, it.to].map(|path| &index.text(path)[first_name(index, path).len()..]);
        from == to && (from.is_empty() || it.is_was())
    };
    for (place, it) in moves.iter().enumerate().filter(|(_, it)| renames(it)) {
        if names.last() == Some(&first_name(index, it.from)) {
            names.push(first_name(index, it.to));
            start.get_or_insert(place);
        }
    }
    let Some(start) = start.filter(|_| names.last() == Some(&last)) else { return Ok(None) };
    let enters = |path: &Span| names[1..].contains(&first_name(index, *path));
    let others = moves[start..].iter().filter(|it| !renames(it));
    if let Some(path) = others.flat_map(|it| [it.from, it.to]).find(enters) {
        refuse!(
            "to go back to `{first}` would take the oldest saves past the move of `{}` on {}; choose another name",
            index.text(path),
            index.whereabouts(path)
        );
    }
    Ok(Some(start))
}

/// What stands before a statement on its line.
fn lead(statement: Node<'_>) -> &str {
    statement.file().text()[..statement.range().start].rsplit('\n').next().unwrap_or_default()
}

fn indent(statement: Node<'_>) -> &str {
    let lead = lead(statement);
    &lead[..lead.len() - lead.trim_start().len()]
}

fn after(statement: Node<'_>, text: &str) -> Edit {
    match (end_of_line(statement), statement.range().end) {
        (Some(end), _) => Edit::new(statement.file(), end..end, format!("\n{}{text}", indent(statement))),
        (None, end) => Edit::new(statement.file(), end..end, format!("  {text}")),
    }
}

fn before(statement: Node<'_>, text: &str) -> Edit {
    let (indent, start) = (indent(statement), start_with_comments(statement));
    let gap = if indent == lead(statement) { format!("\n{indent}") } else { "  ".into() };
    Edit::new(statement.file(), start..start, format!("{text}{gap}"))
}

/// Takes its line too, if nothing else is on it.
fn removal(statement: Node<'_>) -> Edit {
    let (range, text) = (statement.range(), statement.file().text());
    let is_alone = lead(statement).trim().is_empty() && text[range.end..].starts_with('\n');
    let range = if is_alone { range.start - lead(statement).len()..range.end + 1 } else { range };
    Edit::new(statement.file(), range, "")
}
