//! Which part of an old state belongs to which part of a new model.

use super::portable::{Body, FlowName, List, Saved, TOP};
use crate::compile::Lists;
use crate::error::Error;
use crate::graph::{Flow, Graph, IdVec, NodeId, ScopeId, TableId};

/// What entries and flows are found by. It is a sorted list, since a hash table's worst case would
/// be a save's to choose.
struct Index<'a>(List<(Key<'a>, u32)>);

/// A scope's entry, and a name in it. An entry's name is looked up like a label.
type Key<'a> = (u32, FlowName<'a>);

impl<'a> Index<'a> {
    fn new(keys: &mut dyn Iterator<Item = (Key<'a>, u32)>) -> Result<Self, Error> {
        let mut keys = List::of(keys)?;
        keys.0.sort_unstable();
        if !keys.is_sorted_by(|a, b| a.0 < b.0) {
            return Err(Error::DamagedSave("two things have the same path"));
        }
        Ok(Self(keys))
    }

    fn find(&self, scope: u32, name: FlowName<'_>) -> Option<u32> {
        self.0.binary_search_by(|(key, _)| key.cmp(&(scope, name))).ok().map(|index| self.0[index].1)
    }
}

pub(super) struct Matching<'a> {
    /// The entry whose state each node keeps.
    pub nodes: IdVec<NodeId, Option<u32>>,
    /// Whether each entry lives on.
    pub kept: Vec<bool>,
    scopes: IdVec<ScopeId, Option<u32>>,
    /// The entry that each node was as the end of a flow, which it stays even if it changes kind.
    ends: IdVec<NodeId, Option<u32>>,
    entries: Index<'a>,
    flows: Index<'a>,
}

impl<'a> Matching<'a> {
    pub fn new(graph: &Graph, saved: &Saved<'a>) -> Result<Self, Error> {
        let entries = saved.entries.iter().map(|entry| (entry.parent, FlowName::Label(entry.name)));
        let mut matching = Self {
            nodes: graph.nodes.map(|_| None),
            kept: List::of(saved.entries.iter().map(|_| false))?.0,
            scopes: graph.scopes.map(|_| None),
            ends: graph.nodes.map(|_| None),
            entries: Index::new(&mut entries.zip(0..).skip(1))?,
            flows: Index::new(&mut saved.flows.iter().map(|flow| (flow.scope, flow.known_by)).zip(0..))?,
        };
        let members =
            Lists::new(graph.scopes.len(), graph.nodes.entries().map(|(id, node)| (node.scope, id)));
        for scope in graph.scopes.ids() {
            if let Some(old) = matching.find_scope(graph, saved, scope) {
                (matching.scopes[scope], matching.kept[old as usize]) = (Some(old), true);
                matching.match_members(graph, saved, old, &members[scope]);
            }
        }
        Ok(matching)
    }

    fn find_scope(&self, graph: &Graph, saved: &Saved<'_>, id: ScopeId) -> Option<u32> {
        let scope = &graph.scopes[id];
        let table = &graph.tables[scope.table];
        if table.scope == id {
            return table.pool.map_or(Some(TOP), |pool| self.nodes[pool]);
        }
        let old = self.entries.find(self.scopes[scope.parent]?, FlowName::Label(&scope.name));
        old.filter(|&old| matches!(saved.entry(old).body, Body::Group))
    }

    /// The same path beats `was`, and of two that were the same node the first keeps its state.
    fn match_members(&mut self, graph: &Graph, saved: &Saved<'_>, scope: u32, members: &[NodeId]) {
        for &id in members {
            self.ends[id] = self.entries.find(scope, FlowName::Label(&graph.nodes[id].name));
            self.claim(graph, saved, id, self.ends[id]);
        }
        for &id in members {
            if let (None, Some(was)) = (self.nodes[id], &graph.nodes[id].was) {
                self.claim(graph, saved, id, self.entries.find(scope, FlowName::Label(was)));
            }
        }
        for &id in members {
            self.ends[id] = self.nodes[id].or(self.ends[id].filter(|&old| !self.kept[old as usize]));
        }
    }

    fn claim(&mut self, graph: &Graph, saved: &Saved<'_>, id: NodeId, old: Option<u32>) {
        let Some(old) = old else { return };
        let node = &graph.nodes[id];
        let definition = node.instances.map(|table| &*graph.scopes[graph.tables[table].scope].definition);
        let alike = saved.entry(old).body.kind() == Some(node.kind)
            && saved.instances(old).map(|instances| instances.definition) == definition;
        if alike && !std::mem::replace(&mut self.kept[old as usize], true) {
            self.nodes[id] = Some(old);
        }
    }

    /// The instance pool, or the top level, whose rows a table keeps.
    pub fn table(&self, graph: &Graph, table: TableId) -> Option<u32> {
        self.scopes[graph.tables[table].scope]
    }

    /// The entry that a node was as the end of a flow.
    pub fn end(&self, node: NodeId) -> Option<u32> {
        self.ends[node]
    }

    /// The index of the saved flow that a flow was.
    pub fn flow(&self, flow: &Flow, rank: u32) -> Option<u32> {
        let name = match &flow.label {
            Some(label) => FlowName::Label(label),
            None => FlowName::Ends { origin: self.ends[flow.origin]?, target: self.ends[flow.target]?, rank },
        };
        self.flows.find(self.scopes[flow.scope]?, name)
    }
}
