//! Decides what is drawn as one: the members of a large family share a sign, or a box.

use std::collections::HashMap;

use micromach::tooling::graph::{Graph, Id, IdVec, ScopeId};

use crate::figure::Frame;

/// A family of up to so many members is drawn in full.
const MOST_APART: usize = 6;

pub struct Families<'a> {
    /// The name of the large family of each member that has one.
    large: HashMap<(ScopeId, &'a str), &'a str>,
    /// The frame in which each scope is drawn.
    pub frame_of: IdVec<ScopeId, usize>,
    /// The path that each frame gives its contents, with its last dot.
    prefixes: Vec<String>,
}

impl<'a> Families<'a> {
    /// Gives the frames too. Of the scopes that share one, the first names it.
    pub fn of(graph: &'a Graph) -> (Self, Vec<Frame>) {
        let large = graph
            .families
            .iter()
            .filter(|family| family.members.len() > MOST_APART)
            .flat_map(|it| it.members.iter().map(|member| ((it.scope, &**member), &*it.name)));
        let (large, frame_of) = (large.collect(), graph.scopes.map(|_| 0));
        let mut families = Self { large, frame_of, prefixes: vec![String::new()] };
        let (mut frames, mut known) = (vec![Frame::default()], HashMap::new());
        for (id, scope) in graph.scopes.entries().skip(1) {
            let (parent, name) = (families.frame_of[scope.parent], families.name(scope.parent, &scope.name));
            let table = &graph.tables[scope.table];
            let pool = table.pool.filter(|_| table.scope == id).map(Id::index);
            let key = (parent, name.clone(), &scope.definition, pool.is_some());
            families.frame_of[id] = *known.entry(key).or_insert_with(|| {
                families.prefixes.push(format!("{}{name}.", families.prefixes[parent]));
                let (depth, definition) = (frames[parent].depth + 1, scope.definition.to_string());
                frames.push(Frame { parent, depth, name, definition, pool, ..Frame::default() });
                frames.len() - 1
            });
            frames[families.frame_of[id]].copies += 1;
        }
        (families, frames)
    }

    /// What a declaration is called in the picture: `stock[…]` for each member of a large family.
    pub fn name(&self, scope: ScopeId, name: &str) -> String {
        self.large.get(&(scope, name)).map_or_else(|| name.to_owned(), |family| format!("{family}[…]"))
    }

    /// Its path in the picture.
    pub fn path(&self, scope: ScopeId, name: &str) -> String {
        self.prefixes[self.frame_of[scope]].clone() + &self.name(scope, name)
    }
}
