//! Whether a save can hold anything under a name.

use micromach::tooling::graph::{Graph, IdVec, Kind, NodeId, ScopeId, When};
use micromach::tooling::names::{EntityId, EntityKind, Role};
use micromach::tooling::syntax::{Node, NodeKind};

use crate::names::Index;

/// Whether a rename without a `moved` could cost a player something.
pub(super) fn needs_move(index: &Index, id: EntityId) -> bool {
    let entity = index.entity(id);
    let graph = index.graph.as_ref().filter(|_| index.errors.is_empty());
    let is_led_to = || index.references(id).any(|mention| mention.role == Role::Moved);
    match entity.kind {
        EntityKind::Ref | EntityKind::Local => false,
        // The model may be played without its patch too, and the graph tells nothing of that.
        _ if patches(index, id).next().is_some() => {
            let first = index.statement(entity.declarations[0]).map(Node::kind);
            matches!(first, Some(NodeKind::Node | NodeKind::Instance | NodeKind::Edge))
                || matches!(entity.kind, EntityKind::Node(_) | EntityKind::Instance)
        }
        _ if entity.is_deleted => false,
        EntityKind::Node(Kind::Pool | Kind::Delay | Kind::Gate | Kind::Choice | Kind::Action) => true,
        // What this model has no copy of, another that uses the same file may have.
        EntityKind::Node(_) | EntityKind::Instance => {
            is_led_to() || graph.and_then(|graph| has_state(index, id, graph)).unwrap_or(true)
        }
        EntityKind::Label => {
            let mut carried = index.graph.iter().flat_map(|it| it.flows.iter()).filter(|flow| flow.carry);
            is_led_to() || carried.any(|flow| index.declares(id, flow.span))
        }
        _ => false,
    }
}

/// Each `modify` in another file than the one that first declares something.
pub(super) fn patches(index: &Index, id: EntityId) -> impl Iterator<Item = Node<'_>> {
    let home = index.entity(id).declarations[0].source as usize;
    let others = index.syntax.files().filter(move |file| file.index() != home);
    others.flat_map(|file| file.root().children()).filter(|it| it.kind() == NodeKind::Modify)
}

/// Whether a save names any copy of a node, or anything in a copy of an instance, if there are copies.
fn has_state(index: &Index, id: EntityId, graph: &Graph) -> Option<bool> {
    let saved = saved_nodes(graph);
    let mut holds = graph.scopes.map(|_| false);
    for (_, node) in graph.nodes.entries().filter(|&(id, _)| saved[id]) {
        graph.enclosing(node.scope).for_each(|scope| holds[scope] = true);
    }
    // A remainder is known by the instance that its flow is written in.
    for flow in graph.flows.iter().filter(|flow| flow.carry) {
        graph.enclosing(flow.scope).for_each(|scope| holds[scope] = true);
    }
    let nodes = graph.nodes.entries().map(|(id, node)| (node.span, saved[id]));
    let instances = graph.scopes.entries().filter(|&(id, _)| id != ScopeId::TOP);
    let all = nodes.chain(instances.map(|(id, scope)| (scope.span, holds[id])));
    all.filter(|&(span, _)| index.declares(id, span)).map(|(_, is_saved)| is_saved).max()
}

/// Those that hold something, can have a request waiting, or tell a remainder or a gate's outputs apart.
fn saved_nodes(graph: &Graph) -> IdVec<NodeId, bool> {
    let mut saved = graph.nodes.map(|node| match node.kind {
        Kind::Converter if !node.instant => true,
        Kind::Source | Kind::Drain | Kind::Converter => matches!(node.when, When::User | When::Start),
        _ => true,
    });
    graph.triggers.iter().for_each(|trigger| saved[trigger.target] = true);
    for flow in graph.flows.iter().filter(|flow| flow.carry || graph.nodes[flow.origin].kind == Kind::Gate) {
        (saved[flow.origin], saved[flow.target]) = (true, true);
    }
    saved
}
