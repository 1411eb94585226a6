//! Which part of an old state belongs to which part of a new model.

use std::collections::HashMap;

use super::list::List;
use super::moves::{Moves, Part};
use super::places::{Place, PlaceId, Places, Record, Role};
use super::portable::{Saved, SavedFlow, Store, TOP};
use crate::error::Error;
use crate::graph::{Flow, FlowId, Graph, IdVec, Node, NodeId, ScopeId};
use crate::memory::room_for_one;

pub(super) struct Matching<'a> {
    /// The old state, once the moves are made.
    pub places: Places<'a>,
    /// The place with each scope's path.
    pub scopes: IdVec<ScopeId, Option<PlaceId>>,
    /// The place with each node's path.
    pub nodes: IdVec<NodeId, Option<PlaceId>>,
    /// The node with each place's path.
    pub heirs: List<Option<NodeId>>,
}

/// The places of a flow's scope, origin and target.
type Course = [PlaceId; 3];

impl<'a> Matching<'a> {
    pub fn new(graph: &'a Graph, saved: &'a Saved) -> Result<Self, Error> {
        let (matching, stranded) = Self::attempt(graph, saved, &[])?;
        if stranded.is_empty() { Ok(matching) } else { Ok(Self::attempt(graph, saved, &stranded)?.0) }
    }

    fn attempt(graph: &'a Graph, saved: &'a Saved, left_out: &[Part]) -> Result<(Self, List<Part>), Error> {
        let mut places = Places::new(saved)?;
        let moves = Moves::make(graph, &mut places, left_out)?;
        let nodes = graph.nodes.try_map(|node| {
            let scope = moves.scopes[node.scope].filter(|_| !node.name.is_empty())?;
            places.find(scope, &node.name, Role::Node)
        })?;
        let mut heirs = List::filled(None, places.ids().len())?;
        for (id, place) in nodes.entries().filter_map(|(id, &place)| Some((id, place?))) {
            heirs[place as usize] = Some(id);
        }
        let matching = Self { places, scopes: moves.scopes.try_map(|&it| it)?, nodes, heirs };

        let mut is_used = List::of(matching.heirs.iter().map(Option::is_some))?;
        let labels = graph.flows.iter().map(|flow| matching.label(flow));
        matching
            .scopes
            .iter()
            .copied()
            .chain(labels)
            .flatten()
            .chain(matching.families(graph).map(|(place, ..)| place))
            .for_each(|place| is_used[place as usize] = true);
        Ok((matching, moves.stranded(is_used)?))
    }

    pub fn place(&self, node: NodeId) -> Option<&Place<'a>> {
        self.nodes[node].map(|place| &self.places[place])
    }

    /// The state that a pool, delay, gate or action takes over.
    pub fn holder(&self, graph: &Graph, node: NodeId) -> Option<Record<'a>> {
        match Store::of(&graph.nodes[node])? {
            Store::Resources => self.place(node)?.holder,
            Store::Successes => self.place(node)?.successes,
            Store::Key => None,
        }
    }

    /// The places of the model's families, once for each member, with the scope and the name of each.
    pub fn families<'g>(&self, graph: &'g Graph) -> impl Iterator<Item = (PlaceId, ScopeId, &'g str)> {
        let nodes = graph.nodes.iter().map(|node| (node.scope, &node.name));
        let scopes = graph.scopes.iter().map(|scope| (scope.parent, &scope.name));
        let labels = graph.flows.iter().filter_map(|flow| Some((flow.scope, flow.label.as_ref()?)));
        nodes.chain(scopes).chain(labels).flat_map(move |(scope, name)| {
            let around =
                self.scopes[scope].into_iter().flat_map(move |place| self.places.families(place, name));
            around.map(move |(place, name)| (place, scope, name))
        })
    }

    /// The place with a flow's label.
    pub fn label(&self, flow: &Flow) -> Option<PlaceId> {
        self.places.find(self.scopes[flow.scope]?, flow.label.as_deref()?, Role::Label)
    }

    /// Whether the state holds something, and has not one node of a model that has some. The name of a `let`
    /// or of a declared instance proves nothing, since no state could carry over by it.
    pub fn is_foreign(&self, graph: &Graph) -> Result<bool, Error> {
        let places = &self.places;
        // A path is the same whether it leads through a declared instance or an instance pool.
        let mut scopes: IdVec<ScopeId, Option<PlaceId>> = IdVec::default();
        for (id, scope) in graph.scopes.entries() {
            let inner = |parent| {
                [Role::Group, Role::Node]
                    .into_iter()
                    .find_map(|role| places.occupied(parent, &scope.name, role))
            };
            scopes.try_push(if id == ScopeId::TOP {
                Some(TOP)
            } else {
                scopes[scope.parent].and_then(inner)
            })?;
        }
        let is_shared = |node: &Node| {
            let mut around = [self.scopes[node.scope], scopes[node.scope]].into_iter().flatten();
            around.any(|scope| places.occupied(scope, &node.name, Role::Node).is_some())
        };
        Ok(!graph.nodes.is_empty()
            && places.ids().any(|place| places[place].has_state())
            && !graph.nodes.iter().any(is_shared))
    }

    /// The index of the saved flow that each flow was: by its label, and failing that by its ends and its
    /// order among the flows with those ends that no label has matched.
    pub fn flows(&self, graph: &Graph, saved: &Saved) -> Result<IdVec<FlowId, Option<u32>>, Error> {
        let mut matches = self.labelled_flows(graph, saved)?;
        let unmatched = self.unmatched_flows(saved, &matches)?;
        // Few flows are saved, and this spares the rest a lookup.
        let (mut is_origin, mut counts) = (List::filled(false, self.heirs.len())?, HashMap::new());
        unmatched.keys().for_each(|&([_, origin, _], _)| is_origin[origin as usize] = true);
        for (id, flow) in graph.flows.entries() {
            let [Some(scope), Some(origin), Some(target)] =
                [self.scopes[flow.scope], self.nodes[flow.origin], self.nodes[flow.target]]
            else {
                continue;
            };
            // A label without ends was not taken out of the old order, so it counts in the new one too.
            if is_origin[origin as usize]
                && matches[id].is_none_or(|old| saved.flows[old as usize].ends.is_none())
            {
                let course = [scope, origin, target];
                let count = room_for_one(&mut counts)?.entry(course).or_insert(0);
                matches[id] = matches[id].or(unmatched.get(&(course, *count)).copied());
                *count += 1;
            }
        }
        self.follow_moved_ends(graph, saved, &mut matches)?;
        Ok(matches)
    }

    /// Where labels in several scopes have one path, each goes to the flow in its own scope first.
    fn labelled_flows(&self, graph: &Graph, saved: &Saved) -> Result<IdVec<FlowId, Option<u32>>, Error> {
        let (mut matches, mut is_matched) =
            (graph.flows.try_map(|_| None)?, List::filled(false, saved.flows.len())?);
        for in_any_scope in [false, true] {
            for (id, flow) in graph.flows.entries() {
                let Some(place) = self.label(flow).filter(|_| matches[id].is_none()) else { continue };
                let found = self.places[place].flows.iter().find(|&&(scope, old)| {
                    !is_matched[old as usize] && (in_any_scope || self.scopes[flow.scope] == Some(scope))
                });
                if let Some(&(_, old)) = found {
                    (matches[id], is_matched[old as usize]) = (Some(old), true);
                }
            }
        }
        Ok(matches)
    }

    /// A flow that went with its ends into or out of a declared instance is written in another scope now.
    /// Those that are left over are therefore matched by their table, their ends and their order.
    fn follow_moved_ends(
        &self,
        graph: &Graph,
        saved: &Saved,
        matches: &mut IdVec<FlowId, Option<u32>>,
    ) -> Result<(), Error> {
        let mut is_matched = List::filled(false, saved.flows.len())?;
        matches.iter().flatten().for_each(|&old| is_matched[old as usize] = true);
        let (mut left, mut counts) = (HashMap::new(), HashMap::new());
        for (index, flow) in (0..).zip(saved.flows.iter()) {
            let Some(ends) = flow.ends.filter(|_| !is_matched[index as usize]) else { continue };
            let course =
                [flow.table, ends.origin, ends.target].map(|entry| self.places.of_live[entry as usize]);
            if course[1..].iter().any(|&end| self.places.has_new_path(end)) {
                let count = room_for_one(&mut counts)?.entry(course).or_insert(0_u32);
                room_for_one(&mut left)?.insert((course, *count), index);
                *count += 1;
            }
        }
        counts.values_mut().for_each(|count| *count = 0);
        for (id, flow) in graph.flows.entries() {
            let table = self.scopes[graph.tables[flow.table].scope];
            if let [Some(table), Some(origin), Some(target)] =
                [table, self.nodes[flow.origin], self.nodes[flow.target]]
                && matches[id].is_none()
                && let Some(count) = counts.get_mut(&[table, origin, target])
            {
                matches[id] = left.get(&([table, origin, target], *count)).copied();
                *count += 1;
            }
        }
        Ok(())
    }

    /// The saved flows that no label has matched, by their course and their order among those.
    fn unmatched_flows(
        &self,
        saved: &Saved,
        matches: &[Option<u32>],
    ) -> Result<HashMap<(Course, u32), u32>, Error> {
        let mut is_matched = List::filled(false, saved.flows.len())?;
        matches.iter().flatten().for_each(|&old| is_matched[old as usize] = true);
        let ranked = |(index, flow): (u32, &SavedFlow)| {
            let ends = flow.ends?;
            let course =
                [flow.scope, ends.origin, ends.target].map(|entry| self.places.of_live[entry as usize]);
            Some((course, ends.rank, index))
        };
        let mut flows = List::of((0..).zip(saved.flows.iter()).filter_map(ranked))?;
        flows.sort_unstable();
        let mut unmatched = HashMap::new();
        for alike in flows.chunk_by(|first, second| first.0 == second.0) {
            let mut matched = 0;
            for &(course, rank, index) in alike {
                if is_matched[index as usize] {
                    matched += 1;
                } else {
                    room_for_one(&mut unmatched)?.insert((course, rank.saturating_sub(matched)), index);
                }
            }
        }
        Ok(unmatched)
    }
}
