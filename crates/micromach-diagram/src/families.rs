//! Decides what is drawn as one: a folded family shares a sign or a box, as do the instances of a folded
//! definition.

use std::collections::{HashMap, HashSet};

use micromach::tooling::graph::{Graph, Id, IdVec, ScopeId};

use crate::figure::Frame;
use crate::view::{Fold, FoldKind, View};

/// A family of up to so many members is drawn in full, unless it is folded.
pub const MOST_APART: usize = 6;

/// What is folded where the view does not say.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Unless {
    LargeFamilies,
    Everything,
}

pub struct Families<'a> {
    /// The name of the folded family of each member that has one.
    folded: HashMap<(ScopeId, &'a str), &'a str>,
    /// The frame in which each scope is drawn.
    pub frame_of: IdVec<ScopeId, usize>,
    /// Of the scopes that share a frame, the first names it.
    pub frames: Vec<Frame>,
    /// All that can be folded, but for what lies in a closed box.
    pub folds: Vec<Fold>,
    /// The path that each frame gives its contents, with its last dot.
    prefixes: Vec<String>,
    /// Whether each frame is, or lies in, a closed box.
    is_shut: Vec<bool>,
    /// The key of the innermost fold that has gathered each frame, or one around it.
    gathered_by: Vec<Option<String>>,
}

impl<'a> Families<'a> {
    pub fn of(graph: &'a Graph, view: &View, unless: Unless) -> Self {
        let mut families = Self {
            folded: HashMap::new(),
            frame_of: graph.scopes.map(|_| 0),
            frames: vec![Frame::default()],
            folds: Vec::new(),
            prefixes: vec![String::new()],
            is_shut: vec![false],
            gathered_by: vec![None],
        };
        let is_folded = |key: &str, usually: bool| view.folds.get(key).copied().unwrap_or(usually);
        let is_eager = unless == Unless::Everything;
        let focus = view.focus.as_deref().and_then(|path| declaration(graph, path));
        let around_focus: HashSet<_> = focus.iter().flat_map(|&(scope, _)| graph.enclosing(scope)).collect();
        let mut own_families = graph.scopes.map(|_| Vec::new());
        graph.families.iter().for_each(|family| own_families[family.scope].push(family));
        let mut siblings: HashMap<_, usize> = HashMap::new();
        let mut instances: HashMap<_, usize> = HashMap::new();
        for (id, scope) in graph.scopes.entries().skip(1) {
            *siblings.entry((scope.parent, &scope.definition)).or_default() +=
                usize::from(pool_of(graph, id).is_none());
            *instances.entry(&scope.definition).or_default() += 1;
        }

        let (mut known, mut listed) = (HashMap::new(), HashSet::new());
        let mut list = |folds: &mut Vec<Fold>, kind, key: &str, size, is_folded| {
            if !listed.contains(key) {
                listed.insert(key.to_owned());
                folds.push(Fold { kind, key: key.into(), size, is_folded });
            }
        };
        for (id, scope) in graph.scopes.entries() {
            if id != ScopeId::TOP {
                let (parent, pool) = (families.frame_of[scope.parent], pool_of(graph, id));
                let definition = format!("{}{{…}}", scope.definition);
                let (is_one, has_focus) = (is_folded(&definition, is_eager), around_focus.contains(&id));
                let (name, gathered_by) = if has_focus {
                    (scope.name.to_string(), None)
                } else if is_one && pool.is_none() && siblings[&(scope.parent, &scope.definition)] > 1 {
                    (definition.clone(), Some(definition.clone()))
                } else {
                    (families.name(scope.parent, &scope.name), families.family(scope.parent, &scope.name))
                };
                let identity = (parent, name.clone(), &scope.definition, pool.is_some());
                families.frame_of[id] = *known.entry(identity).or_insert_with(|| {
                    let key = format!("{}{name}.…", families.prefixes[parent]);
                    let is_closed = !has_focus && is_folded(&key, is_one);
                    if !families.is_shut[parent] {
                        let size = instances[&scope.definition];
                        if size > 1 {
                            list(&mut families.folds, FoldKind::Definition, &definition, size, is_one);
                        }
                        list(&mut families.folds, FoldKind::Box, &key, 1, is_closed);
                    }
                    let frame = Frame { name, key, is_closed, gathered_by, pool, ..Frame::default() };
                    families.add_frame(parent, &scope.definition, frame)
                });
                families.frames[families.frame_of[id]].copies += 1;
            }
            let frame = families.frame_of[id];
            for family in own_families[id].iter().filter(|family| family.members.len() > 1) {
                let (key, size) =
                    (format!("{}{}[…]", families.prefixes[frame], family.name), family.members.len());
                let is_one = is_folded(&key, is_eager || size > MOST_APART);
                if !families.is_shut[frame] {
                    list(&mut families.folds, FoldKind::Family, &key, size, is_one);
                }
                let members = family.members.iter().map(|member| (id, &**member));
                let members = members.filter(|&member| is_one && Some(member) != focus);
                families.folded.extend(members.map(|member| (member, &*family.name)));
            }
        }
        families
    }

    fn add_frame(&mut self, parent: usize, definition: &str, frame: Frame) -> usize {
        self.prefixes.push(format!("{}{}.", self.prefixes[parent], frame.name));
        self.is_shut.push(frame.is_closed || self.is_shut[parent]);
        self.gathered_by.push(frame.gathered_by.clone().or_else(|| self.gathered_by[parent].clone()));
        let (depth, definition) = (self.frames[parent].depth + 1, definition.to_owned());
        self.frames.push(Frame { parent, depth, definition, ..frame });
        self.frames.len() - 1
    }

    /// What a declaration is called in the picture: `stock[…]` for each member of a folded family.
    pub fn name(&self, scope: ScopeId, name: &str) -> String {
        self.folded.get(&(scope, name)).map_or_else(|| name.to_owned(), |family| format!("{family}[…]"))
    }

    /// Its path in the picture.
    pub fn path(&self, scope: ScopeId, name: &str) -> String {
        self.prefixes[self.frame_of[scope]].clone() + &self.name(scope, name)
    }

    /// The key of the innermost fold by which it shares its sign.
    pub fn folded_by(&self, scope: ScopeId, name: &str) -> Option<String> {
        self.family(scope, name).or_else(|| self.gathered_by[self.frame_of[scope]].clone())
    }

    fn family(&self, scope: ScopeId, name: &str) -> Option<String> {
        self.folded.contains_key(&(scope, name)).then(|| self.path(scope, name))
    }
}

/// The index of the instance pool whose instances a scope stands for.
fn pool_of(graph: &Graph, scope: ScopeId) -> Option<usize> {
    let table = &graph.tables[graph.scopes[scope].table];
    table.pool.filter(|_| table.scope == scope).map(Id::index)
}

/// The scope and name of the node, `let`, assertion or `end` with this path.
fn declaration<'a>(graph: &'a Graph, path: &str) -> Option<(ScopeId, &'a str)> {
    let nodes = graph.nodes.iter().map(|it| (it.scope, &*it.name));
    let lets = graph.lets.iter().filter_map(|it| Some((it.scope, it.name.as_deref()?)));
    let tests = graph.assertions.iter().chain(&graph.ends).map(|it| (it.scope, &*it.name));
    nodes
        .chain(lets)
        .chain(tests)
        .find(|&(scope, name)| path.ends_with(name) && graph.path(scope, name) == path)
}
