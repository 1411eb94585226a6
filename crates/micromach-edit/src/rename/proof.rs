//! Reads the renamed text again, and refuses the rename if any name has changed its meaning.

use std::collections::BTreeMap;

use micromach::Source;
use micromach::tooling::graph::Span;
use micromach::tooling::names::{EntityId, Mention, Role};

use super::{Refusal, refuse};
use crate::names::Index;
use crate::{Edit, apply_to_text};

/// A source and an offset in it.
type Place = (u32, u32);

/// The edits are in the order of the text.
pub(super) fn check(before: &Index, id: EntityId, new: &str, edits: &[Edit]) -> Result<(), Refusal> {
    let edited = before.syntax.files().map(|it| (it.name(), apply_to_text(it.index(), it.text(), edits)));
    let edited: Vec<_> = edited.collect();
    let after = Index::new(&edited.iter().map(|(name, text)| Source::new(name, text)).collect::<Vec<_>>());
    let (was, is) = (links(before, shifter(edits)), links(&after, |span| (span.source, span.start)));
    let (old, declared) = (&before.entity(id).name, |id: EntityId| before.entity(id).declarations[0]);

    let lost: Vec<_> = was.iter().filter(|(link, _)| !is.contains_key(link)).collect();
    let meaning_at = |place| is.range((place, (0, 0))..).next().filter(|(link, _)| link.0 == place);
    // The entity of the old text whose first declaration has come to lie at a place.
    let declarer = |place| was.get(&(place, place)).map(|mention| mention.entity);
    let changed =
        lost.iter().filter_map(|&(link, mention)| Some((mention, declarer(meaning_at(link.0)?.0.1)?)));
    if let Some((mention, captor)) = changed.min_by_key(|(mention, _)| mention.role) {
        let other = before.whereabouts(declared(if captor == id { mention.entity } else { captor }));
        let place = before.whereabouts(mention.span);
        match mention.role {
            Role::Declaration => refuse!("there is already a `{new}`, on {other}"),
            _ if captor == id => refuse!("it would hide the `{new}` of {other}, which {place} uses"),
            _ => refuse!("the `{old}` on {place} would then mean the `{new}` of {other}"),
        }
    }
    if let Some((_, mention)) = lost.first() {
        refuse!("on {}, `{new}` would be read as a word of the language", before.whereabouts(mention.span));
    }
    if let Some((_, mention)) = is.iter().find(|(link, _)| !was.contains_key(link)) {
        refuse!(
            "the `{new}` on {} means something else now, and would mean this",
            after.whereabouts(mention.span)
        );
    }
    let is_new =
        |error: &&micromach::Diagnostic| before.errors.iter().all(|it| it.message() != error.message());
    match after.errors.iter().find(is_new).or(after.errors.first()) {
        Some(error) if after.errors.len() > before.errors.len() => {
            refuse!("the model would no longer compile: {}", error.message())
        }
        _ => Ok(()),
    }
}

/// Each name outside the moves, by its place and that of its first declaration.
fn links(index: &Index, place: impl Fn(Span) -> Place) -> BTreeMap<(Place, Place), Mention> {
    let mentions = index.names.mentions.iter().filter(|mention| mention.role <= Role::Use);
    let link = |it: &Mention| ((place(it.span), place(index.entity(it.entity).declarations[0])), *it);
    mentions.map(link).collect()
}

/// Tells where a span starts after the edits.
fn shifter(edits: &[Edit]) -> impl Fn(Span) -> Place {
    let mut growth = vec![0];
    for edit in edits {
        growth.push(growth[growth.len() - 1] + edit.text.len() as i64 - edit.range.len() as i64);
    }
    move |span| {
        let (file, start) = (span.source as usize, span.start as usize);
        let first = edits.partition_point(|edit| edit.file < file);
        let last = edits.partition_point(|edit| (edit.file, edit.range.end) <= (file, start));
        (span.source, (start as i64 + growth[last] - growth[first]) as u32)
    }
}
