//! From a name to its declaration, and to its uses.

use std::collections::HashSet;

use lsp_types::{Definition, DefinitionResponse, Location, Range};
use micromach::tooling::names::Role;

use crate::model::Cursor;
use crate::text::named_by;
use crate::workspace::Workspace;

/// Each declaration of a name, the cell that it reads, or the file that a string names.
pub fn definition(cursors: &[Cursor], workspace: &mut Workspace) -> Option<DefinitionResponse> {
    let file = cursors.first().and_then(named_file).and_then(|name| workspace.text(&name));
    let mut found =
        Vec::from_iter(file.map(|file| Location::new(file.uri.as_str().into(), Range::default())));
    for cursor @ Cursor { model, .. } in cursors {
        for mention in cursor.mentions() {
            let declarations = &model.index().entity(mention.entity).declarations;
            let spans = if mention.cell.is_some() { mention.cell.as_slice() } else { declarations };
            found.extend(spans.iter().map(|&span| model.location(span)));
        }
    }
    (!found.is_empty()).then(|| DefinitionResponse::Definition(Definition::LocationList(distinct(found))))
}

fn named_file(cursor: &Cursor) -> Option<String> {
    named_by(cursor.model.index().syntax.file(cursor.file).token_at(cursor.offset)?)
}

/// The declarations of a name, in each model that has one of them. Models that share a file share its names.
pub fn in_all_models(cursors: &[Cursor], workspace: &mut Workspace) -> Vec<Cursor> {
    let (mut waiting, mut seen, mut found) = (cursors.to_vec(), HashSet::new(), Vec::new());
    while let Some(cursor) = waiting.pop() {
        let (model, index) = (&cursor.model, cursor.model.index());
        for id in cursor.mentions().iter().map(|mention| mention.entity) {
            if !seen.insert((model.files[0].name.clone(), id)) {
                continue;
            }
            let first = index.entity(id).declarations[0];
            found.push(Cursor {
                model: model.clone(),
                file: first.source as usize,
                offset: first.start as usize,
            });
            // A shared file may also just use a name, which each model declares for itself.
            let mut files = HashSet::new();
            for mention in
                index.references(id).filter(|it| it.role <= Role::Use && files.insert(it.span.source))
            {
                waiting
                    .extend(workspace.cursors(&model.file(mention.span).name, mention.span.start as usize));
            }
        }
    }
    found
}

pub fn references(declared: &[Cursor], with_declarations: bool) -> Vec<Location> {
    let mut found = Vec::new();
    for cursor @ Cursor { model, .. } in declared {
        let all = cursor.mentions().iter().flat_map(|mention| model.index().references(mention.entity));
        let wanted = all.filter(|mention| with_declarations || mention.role != Role::Declaration);
        found.extend(wanted.map(|mention| model.location(mention.span)));
    }
    distinct(found)
}

fn distinct(mut locations: Vec<Location>) -> Vec<Location> {
    locations.sort_by(|first, second| (&first.uri.0, first.range).cmp(&(&second.uri.0, second.range)));
    locations.dedup();
    locations
}
