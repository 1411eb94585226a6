//! The tree of instances, and the id of each member's copy in each of them.

use std::sync::Arc;

use super::outline::{MemberId, Outline};
use super::sections::DefinitionId;
use crate::graph::{Graph, IdVec, Scope, ScopeId, Span, Table, TableId};
use crate::hash::PathHash;
use crate::syntax::{MemberKind, Name};

pub(super) struct Layout {
    /// It holds definitions that nothing uses, so a `ref` need not be bound.
    pub is_trial: bool,
    pub scopes: IdVec<ScopeId, Instance>,
    /// Each definition's scopes, outermost declarations first.
    pub copies: IdVec<DefinitionId, Vec<ScopeId>>,
    /// Each member's first copy among all nodes, all `let`s or all `ref`s.
    first_copies: Vec<u32>,
}

pub(super) struct Instance {
    pub definition: DefinitionId,
    /// The hash of its path and a dot, or of nothing.
    pub prefix: PathHash,
    /// Its index in its definition's copies.
    ordinal: u32,
}

/// An instance that is yet to be given its scope.
struct Pending {
    parent: ScopeId,
    name: Name,
    definition: DefinitionId,
    is_spawned: bool,
}

impl Layout {
    /// Also gives a graph that has only its scopes and tables.
    pub fn of_model(outline: &Outline<'_>) -> (Self, Graph) {
        Self::new(
            outline,
            DefinitionId::TOP,
            Pending::within(outline, ScopeId::TOP, DefinitionId::TOP).collect(),
        )
    }

    /// A top level with nothing but one instance of each of these definitions.
    pub fn on_trial(outline: &Outline<'_>, definitions: &[DefinitionId]) -> (Self, Graph) {
        let pending = definitions.iter().filter_map(|&definition| {
            let name = outline.definitions[definition].name?;
            Some(Pending { parent: ScopeId::TOP, name, definition, is_spawned: false })
        });
        Self::new(outline, DefinitionId::EMPTY, pending.collect())
    }

    /// The index of a member's copy in a scope of its definition.
    pub fn copy(&self, member: MemberId, scope: ScopeId) -> u32 {
        self.first_copies[member] + self.scopes[scope].ordinal
    }

    fn new(outline: &Outline<'_>, top: DefinitionId, mut pending: Vec<Pending>) -> (Self, Graph) {
        let (is_trial, copies) = (top != DefinitionId::TOP, outline.definitions.map(|_| Vec::new()));
        let mut layout = Self { is_trial, scopes: IdVec::default(), copies, first_copies: Vec::new() };
        let mut graph = Graph::default();
        let (parent, table, name, handle) =
            (ScopeId::TOP, TableId::TOP, Arc::<str>::default(), PathHash::EMPTY.handle());
        graph.tables.push(Table { pool: None, parent: table, depth: 0, scope: parent, self_pool: None });
        graph.scopes.push(Scope {
            parent,
            definition: name.clone(),
            name,
            table,
            handle,
            span: Span::default(),
        });
        layout.add_instance(top, PathHash::EMPTY);
        while let Some(instance) = pending.pop() {
            let scope = layout.add_scope(outline, &mut graph, &instance);
            pending.extend(Pending::within(outline, scope, instance.definition));
        }
        layout.number_members(outline);
        (layout, graph)
    }

    fn add_instance(&mut self, definition: DefinitionId, prefix: PathHash) -> ScopeId {
        let scope =
            self.scopes.push(Instance { definition, prefix, ordinal: self.copies[definition].len() as u32 });
        self.copies[definition].push(scope);
        scope
    }

    fn add_scope(&mut self, outline: &Outline<'_>, graph: &mut Graph, instance: &Pending) -> ScopeId {
        let &Pending { parent, name: Name { span, .. }, definition, .. } = instance;
        let name = outline.tree.word(instance.name).clone();
        let path = self.scopes[parent].prefix.then(&name);
        let (scope, mut table) = (self.add_instance(definition, path.then(".")), graph.scopes[parent].table);
        if instance.is_spawned {
            let depth = graph.tables[table].depth + 1;
            table = graph.tables.push(Table { pool: None, parent: table, depth, scope, self_pool: None });
        }
        let definition = outline.definitions[definition].name.map(|name| outline.tree.word(name).clone());
        let definition = definition.unwrap_or_default();
        graph.scopes.push(Scope { parent, name, definition, table, handle: path.handle(), span })
    }

    fn number_members(&mut self, outline: &Outline<'_>) {
        let (mut nodes, mut lets, mut refs, mut others) = (0, 0, 0, 0);
        for member in &outline.members {
            let count = match member.syntax.kind {
                MemberKind::Node(_) => &mut nodes,
                MemberKind::Let(..) | MemberKind::Constant(_) => &mut lets,
                MemberKind::Ref => &mut refs,
                _ => &mut others,
            };
            self.first_copies.push(*count);
            // The copies of a timer's drain follow its own.
            *count += self.copies[member.owner].len() as u32 * (1 + u32::from(member.is_timer()));
        }
    }
}

impl Pending {
    /// The instances in a scope, last first.
    fn within(outline: &Outline<'_>, parent: ScopeId, owner: DefinitionId) -> impl Iterator<Item = Self> {
        outline.instances(owner).rev().map(move |(member, definition)| {
            let member = outline.members[member].syntax;
            Self { parent, name: member.name, definition, is_spawned: member.node().is_some() }
        })
    }
}
