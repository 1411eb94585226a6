//! Files that no `use` ties to a model, but that a command line or a game may join to it.
//!
//! Nothing says for sure that they belong to it, so a rename must not edit them. Nor may it leave them behind:
//! a patch that has replaced `gold` would go on to declare a `gold` of its own, without an error.

use std::collections::HashSet;

use micromach::tooling::names::EntityKind;
use micromach::tooling::syntax::NodeKind;
use micromach_edit::rename::{Subject, rename};

use crate::model::{Cursor, Model};
use crate::workspace::Workspace;

/// The first files of two models that seem to be joined, and that a rename in only one would set apart.
pub fn left_behind(declared: &[Cursor], new: &str, workspace: &mut Workspace) -> Option<[String; 2]> {
    let cursor = declared.first()?;
    let old = &cursor.model.index().entity(cursor.mentions().first()?.entity).name;
    let mut others = workspace.models_with(&[&**old, new]);
    others.retain(|other| declared.iter().all(|it| it.model.files[0].name != other.files[0].name));
    for (cursor, other) in declared.iter().flat_map(|it| others.iter().map(move |other| (it, other))) {
        for [first, second] in [[&cursor.model, other], [other, &cursor.model]] {
            if join(first, second).is_some_and(|joined| reaches_beyond(&joined, cursor, new)) {
                return Some([first, second].map(|it| it.files[0].name.clone()));
            }
        }
    }
    None
}

/// One model of two, if they fit together and the second is a patch, or one has a name of the other.
fn join(first: &Model, second: &Model) -> Option<Model> {
    let later = second.files.iter().filter(|it| first.find(&it.name).is_none());
    let joined = Model::new(first.files.iter().chain(later).cloned().collect());
    let known: HashSet<_> =
        first.diagnostics().iter().chain(second.diagnostics()).map(|it| it.message()).collect();
    let index = joined.index();
    if !index.names.is_whole || index.errors.iter().any(|it| !known.contains(it.message())) {
        return None;
    }
    let start = index.syntax.file(joined.find(&second.files[0].name)?).root().children().next();
    let is_patch = start.is_some_and(|it| it.kind() == NodeKind::Modify);
    // Whether each file is in the first half, and in the second. What both halves have ties nothing.
    let halves: Vec<_> =
        joined.files.iter().map(|it| [first, second].map(|half| half.find(&it.name).is_some())).collect();
    let is_tied = index.names.mentions.iter().any(|mention| {
        let entity = index.entity(mention.entity);
        let [here, there] = [mention.span, entity.declarations[0]].map(|span| halves[span.source as usize]);
        here == there.map(|it| !it) && entity.kind != EntityKind::Assertion
    });
    (is_patch || is_tied).then_some(joined)
}

/// Whether the joined model refuses the rename, or needs an edit in a file that the cursor's model lacks.
fn reaches_beyond(joined: &Model, cursor: &Cursor, new: &str) -> bool {
    let Some(file) = joined.find(&cursor.text().name) else { return false };
    rename(joined.index(), Subject::At { file, offset: cursor.offset }, new)
        .map_or(true, |edits| edits.iter().any(|it| cursor.model.find(&joined.files[it.file].name).is_none()))
}
