//! What changes the text: fixes, formatting and rename.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::Range;

use lsp_server::ErrorCode;
use lsp_types::{
    CodeAction, CodeActionKind, CodeActionParams, CodeActionResponse, PrepareRenameResult, TextEdit,
    WorkspaceEdit,
};
use micromach::tooling::names::draft;
use micromach::tooling::text::{self, span_of};
use micromach::{Severity, Source};
use micromach_edit::rename::{self, Subject, renamable};
use micromach_edit::{Edit, apply_to_text};

use crate::diagnostics::convert;
use crate::joined;
use crate::model::{Cursor, Model};
use crate::server::Failure;
use crate::text::Text;
use crate::workspace::Workspace;

/// The fixes of the diagnostics that touch a range.
pub fn fixes(cursors: &[Cursor], params: &CodeActionParams) -> Vec<CodeActionResponse> {
    let mut actions = Vec::new();
    if params.context.only.as_ref().is_some_and(|kinds| !kinds.contains(&CodeActionKind::QuickFix)) {
        return actions;
    }
    for Cursor { model, file, .. } in cursors {
        for found in model.diagnostics().iter().filter(|it| span_of(it).source as usize == *file) {
            let diagnostic = convert(model, found);
            // Some clients ask at the cursor, and pass the diagnostics of its whole line.
            let is_meant = params.context.diagnostics.iter().any(|it| it.range == diagnostic.range);
            let touches =
                diagnostic.range.start <= params.range.end && params.range.start <= diagnostic.range.end;
            for fix in text::fixes(found).iter().filter(|_| is_meant || touches) {
                let action = CodeActionResponse::CodeAction(CodeAction {
                    title: fix.title.clone(),
                    kind: Some(CodeActionKind::QuickFix),
                    diagnostics: Some(vec![diagnostic.clone()]),
                    is_preferred: Some(true),
                    edit: Some(workspace_edit([(&*model.files[fix.file], fix.range.clone(), &*fix.text)])),
                    ..CodeAction::default()
                });
                if !actions.contains(&action) {
                    actions.push(action);
                }
            }
        }
    }
    actions
}

fn workspace_edit<'a>(edits: impl IntoIterator<Item = (&'a Text, Range<usize>, &'a str)>) -> WorkspaceEdit {
    let mut changes = HashMap::<_, Vec<_>>::new();
    for (file, range, new) in edits {
        changes.entry(file.uri.as_str().into()).or_default().push(file.edit(range, new));
    }
    WorkspaceEdit { changes: Some(changes), ..WorkspaceEdit::default() }
}

/// A file with a syntax error is left as it is.
pub fn format(text: &Text) -> Option<Vec<TextEdit>> {
    let edits = micromach_edit::format(text.source()).ok()?;
    Some(edits.into_iter().map(|edit| text.edit(edit.range, &edit.text)).collect())
}

fn refusal(reason: impl ToString) -> Failure {
    Failure(ErrorCode::RequestFailed, reason.to_string())
}

fn subject(cursor: &Cursor) -> Subject<'_> {
    Subject::At { file: cursor.file, offset: cursor.offset }
}

/// The name that a rename would replace, or why there can be none.
pub fn prepare_rename(cursors: &[Cursor]) -> Result<Option<PrepareRenameResult>, Failure> {
    let named = cursors.iter().find(|cursor| !cursor.mentions().is_empty());
    let cursor = named.or(cursors.first()).ok_or_else(|| refusal("this file is part of no model"))?;
    renamable(cursor.model.index(), subject(cursor)).map_err(refusal)?;
    Ok(cursor.mentions().first().map(|it| PrepareRenameResult::Range(cursor.model.range(it.span))))
}

/// What replaces the ranges of each file, by the file's name.
type Changes<'a> = BTreeMap<&'a str, (&'a Text, BTreeSet<(usize, usize, String)>)>;

/// Renames one thing in each of the models that share it.
pub fn rename(declared: &[Cursor], new: &str, workspace: &mut Workspace) -> Result<WorkspaceEdit, Failure> {
    let mut changes = Changes::new();
    for cursor in declared {
        for edit in rename::rename(cursor.model.index(), subject(cursor), new).map_err(refusal)? {
            let file = &cursor.model.files[edit.file];
            let (_, edits) = changes.entry(&file.name).or_insert((file, BTreeSet::new()));
            edits.insert((edit.range.start, edit.range.end, edit.text));
        }
    }
    if declared.len() > 1 {
        declared.iter().try_for_each(|cursor| check_together(&cursor.model, &changes))?;
    }
    if let Some(files) = joined::left_behind(declared, new, workspace) {
        let [first, second] = files.each_ref().map(|name| name.rsplit('/').next().unwrap_or_default());
        return Err(refusal(format!(
            "`{second}` seems to be joined to `{first}`, and the rename bears on both; \
             start it with a `use` of the file that it follows"
        )));
    }
    let edits = changes.values().flat_map(|(file, edits)| edits.iter().map(|it| (*file, it.0..it.1, &*it.2)));
    Ok(workspace_edit(edits))
}

/// Each model's edits are right for it, but those of another may reach it through a shared file.
fn check_together(model: &Model, changes: &Changes<'_>) -> Result<(), Failure> {
    let (index, mut texts) = (model.index(), Vec::new());
    let at_odds = |cause: &str| {
        refusal(format!(
            "`{}` shares a file with a model that needs other edits: {cause}",
            model.files[0].name
        ))
    };
    for file in index.syntax.files() {
        let edits = changes.get(file.name()).into_iter().flat_map(|(_, edits)| edits);
        let edits: Vec<_> = edits.map(|(start, end, new)| Edit::new(file, *start..*end, new)).collect();
        if !edits.is_sorted_by(|first, second| first.range.end <= second.range.start) {
            return Err(at_odds("they overlap"));
        }
        texts.push((file.name(), apply_to_text(file.index(), file.text(), &edits)));
    }
    let (_, mut errors) =
        draft(&texts.iter().map(|(name, text)| Source::new(name, text)).collect::<Vec<_>>());
    errors.retain(|it| it.severity() == Severity::Error);
    if errors.len() > index.errors.len() { Err(at_odds(errors[0].message())) } else { Ok(()) }
}
