//! Gives something another name in every file, and writes the `moved` that keeps players' saves.

mod moves;
mod proof;
mod stakes;

use std::collections::{BTreeSet, HashSet};

use micromach::tooling::graph::{Kind, ScopeId, Span};
use micromach::tooling::names::{EntityId, EntityKind, Role, is_reserved, is_word};

use crate::names::Index;
use crate::{Edit, Refusal, places};

/// What is to be renamed.
#[derive(Clone, Copy, Debug)]
pub enum Subject<'a> {
    /// What a game would call so, such as `gold` or `farm.field`. A member is renamed in its definition.
    Path(&'a str),
    /// The name that has this offset of a file, or ends there.
    At {
        /// The file's place among the sources.
        file: usize,
        /// In its decoded text.
        offset: usize,
    },
}

macro_rules! refuse {
    ($($message:tt)*) => {
        return Err(Refusal(format!($($message)*)))
    };
}
use refuse;

/// The edits that rename something. Each name means afterwards what it meant before, and saves still open.
///
/// # Errors
/// Those of [`renamable`]. The new name is no name, is taken, or would change what some name means.
pub fn rename(index: &Index, subject: Subject<'_>, new: &str) -> Result<Vec<Edit>, Refusal> {
    let id = renamable(index, subject)?;
    if *index.entity(id).name == *new {
        return Ok(Vec::new());
    }
    if !is_word(new) {
        refuse!("`{new}` is not a name: a name has letters, digits, `_` and `$`, and starts with no digit");
    }
    if is_reserved(new) {
        refuse!("`{new}` is a reserved word");
    }
    check_self(index, id, new)?;
    let is_moved = stakes::needs_move(index, id);
    let mut edits = if is_moved { moves::write(index, id, new)? } else { Vec::new() };
    // The moves before a new one lead to the old name, as the saves of their time need.
    let is_renamed = |role| role <= Role::Use || (role == Role::Moved && !is_moved);
    for mention in index.references(id).filter(|it| is_renamed(it.role)) {
        if index.at(mention.span.source as usize, mention.span.start as usize).len() > 1 {
            let (old, place) = (&index.entity(id).name, index.whereabouts(mention.span));
            refuse!("the `{old}` on {place} also means something else of that name, which would keep it");
        }
        edits.push(replace(mention.span, new));
    }
    edits.extend(rename_places(index, id, new));
    edits.sort_by_key(|edit| (edit.file, edit.range.start, edit.range.end));
    proof::check(index, id, new, &edits)?;
    Ok(edits)
}

/// What a rename would be of.
///
/// # Errors
/// There is no such thing, its name is a table's data, or not all its uses can be found.
pub fn renamable(index: &Index, subject: Subject<'_>) -> Result<EntityId, Refusal> {
    if !index.names.is_whole {
        let cause = index.errors.first().map_or("it has an error", |error| error.message());
        refuse!("not all of the model can be read, so a use could be missed: {cause}");
    }
    let id = match subject {
        Subject::Path(path) => at_path(index, path)?,
        Subject::At { file, offset } => match index.at(file, offset).first() {
            None => refuse!("nothing that the model declares is named here"),
            Some(mention) if mention.role == Role::Former => {
                refuse!("`{}` is an old name, which old saves have", index.text(mention.span))
            }
            Some(mention) => mention.entity,
        },
    };
    let (entity, name) = (index.entity(id), &index.entity(id).name);
    match entity.kind {
        EntityKind::Column => refuse!("`{name}` is a column, which is renamed in its table"),
        EntityKind::Key => refuse!("`{name}` is a key: change it where it is written, and add a `moved`"),
        _ if entity.is_doubted => {
            refuse!("`{name}` stands in a statement that does not parse; mend that first")
        }
        _ => check_self(index, id, name).map(|()| id),
    }
}

fn at_path(index: &Index, path: &str) -> Result<EntityId, Refusal> {
    let is_it = |scope, name: &str| {
        path.ends_with(name) && index.graph.as_ref().is_some_and(|graph| graph.path(scope, name) == path)
    };
    if let Some((_, name, span)) = copies(index).find(|&(scope, name, _)| is_it(scope, name))
        && let Some(mention) = index.at(span.source as usize, span.start as usize).first()
    {
        let family = &index.entity(mention.entity).name;
        if **family != *name {
            refuse!("`{path}` is one of the family `{family}`, which can only be renamed as a whole");
        }
        return Ok(mention.entity);
    }
    let at_top = index.names.entities.iter().position(|entity| {
        let is_local = matches!(entity.kind, EntityKind::Local | EntityKind::Column | EntityKind::Key);
        *entity.name == *path && entity.within.is_none() && !is_local && !entity.is_deleted
    });
    at_top.ok_or_else(|| Refusal(format!("there is no `{path}` to rename")))
}

/// Each instance's nodes, `let`s and instances, with where they are declared.
fn copies(index: &Index) -> impl Iterator<Item = (ScopeId, &str, Span)> {
    index.graph.iter().flat_map(|graph| {
        let nodes = graph.nodes.iter().map(|it| (it.scope, &*it.name, it.span));
        let lets = graph.lets.iter().filter_map(|it| Some((it.scope, it.name.as_deref()?, it.span)));
        let instances = graph.scopes.iter().map(|it| (it.parent, &*it.name, it.span));
        nodes.chain(lets).chain(instances).filter(|(_, name, _)| !name.is_empty())
    })
}

fn check_self(index: &Index, id: EntityId, name: &str) -> Result<(), Refusal> {
    let entity = index.entity(id);
    if name == "self" && entity.within.is_some() && entity.kind == EntityKind::Node(Kind::Pool) {
        refuse!(
            "a definition's `pool self` ends its instance when it runs out, so that name is no free choice"
        );
    }
    Ok(())
}

fn replace(span: Span, text: &str) -> Edit {
    Edit { file: span.source as usize, range: span.start as usize..span.end as usize, text: text.into() }
}

/// A member of a definition has a place in each instance.
fn rename_places(index: &Index, id: EntityId, new: &str) -> Vec<Edit> {
    let (entity, file) = (index.entity(id), index.syntax.file(0));
    if !matches!(entity.kind, EntityKind::Node(_) | EntityKind::Let | EntityKind::Instance) {
        return Vec::new();
    }
    let Some(graph) = index.graph.as_ref().filter(|_| entity.within.is_some()) else {
        return if entity.within.is_none() {
            places::rename(file, &[(&entity.name, new)])
        } else {
            Vec::new()
        };
    };
    let placed = places::read(file);
    let starts: HashSet<_> = placed.iter().flat_map(|place| places::starts(&place.path)).collect();
    let own = copies(index).filter(|&(_, _, span)| index.declares(id, span));
    let paths: BTreeSet<_> =
        own.map(|(scope, ..)| [&*entity.name, new].map(|it| graph.path(scope, it))).collect();
    let paths = paths.iter().filter(|[old, _]| starts.contains(&**old));
    places::rename(file, &paths.map(|[old, new]| (&**old, &**new)).collect::<Vec<_>>())
}
