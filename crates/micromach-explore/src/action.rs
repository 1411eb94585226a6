//! What the player may do.

use std::fmt;

use micromach::tooling::graph::{Graph, Named, NodeId, ScopeId};
use micromach::tooling::model;
use micromach::tooling::reading::{self, Row, State};
use micromach::{Node, Program, Target, World};

use crate::Deed;

/// Which sets of `user` nodes the player may activate for one step.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Actions {
    /// Any set, as a game can.
    Any,
    /// None, or one that is then active and, if it has flows, moves something.
    #[default]
    One,
}

/// Which transitions a state has.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Rules {
    /// What may be activated for a step.
    pub actions: Actions,
    /// Whether a firing of one `user` node that is not refused is a transition too.
    pub fire: bool,
    /// Whether a transition that changes nothing exists only where there is no other.
    pub progress: bool,
}

/// A node at the top level or in one spawned instance, which is known by its rank in order of age.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Member {
    /// The node.
    pub node: NodeId,
    /// Its row.
    pub row: Row,
}

/// What the player does in one transition.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Action {
    /// Activates these `user` nodes, in their order, and takes a step.
    Step(Vec<Member>),
    /// Fires a `user` node between steps.
    Fire(Member),
}

/// What an edge of the graph says of its transition.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Label {
    /// What the player did.
    pub action: Action,
    /// Those of the noted nodes that were active and, if they have flows, moved something, in any
    /// instance. They are sorted.
    pub acted: Vec<NodeId>,
}

impl Member {
    /// The node that a world knows by a target, if it is one.
    pub(crate) fn of(world: &World, target: Target) -> Option<Self> {
        let (graph, state) = (&model::compiled(world.program()).graph, reading::state(world));
        let Named::Node(node) = graph.named(target.node.to_bits())? else { return None };
        let row = target.instance.map_or(Some(Row::TOP), |instance| state.find(instance))?;
        Some(Self { node, row: state.around(row, graph.nodes[node].table) })
            .filter(|it| it.row.table == graph.nodes[node].table)
    }

    /// Its amount in a world.
    pub(crate) fn amount(self, world: &World) -> i64 {
        reading::state(world).amount(model::compiled(world.program()), self.node, self.row)
    }

    /// Its path in this state, with the numbers of its instances: `towers[3].sell`.
    pub fn path(self, program: &Program, state: &State) -> String {
        let graph = &model::compiled(program).graph;
        let node = &graph.nodes[self.node];
        numbered_path(graph, state, node.scope, &node.name, self.row)
    }

    /// What a world in this state knows it by.
    pub fn target(self, world: &World) -> Target {
        let node = Node::from_bits(model::compiled(world.program()).graph.nodes[self.node].handle);
        Target { node, instance: reading::state(world).instance(self.row) }
    }
}

/// The path of `name` in `scope`, as seen from `row` or a row inside it.
pub(crate) fn numbered_path(graph: &Graph, state: &State, scope: ScopeId, name: &str, row: Row) -> String {
    let mut names = vec![name.to_owned()];
    for id in graph.enclosing(scope) {
        let scope = &graph.scopes[id];
        names.push(match graph.tables[scope.table].scope == id {
            true => format!("{}[{}]", scope.name, state.number(state.around(row, scope.table))),
            false => scope.name.to_string(),
        });
    }
    names.reverse();
    names.join(".")
}

impl Action {
    /// A step in which nothing is activated.
    pub const WAIT: Self = Self::Step(Vec::new());

    /// Whether it is [`Action::WAIT`].
    pub fn is_wait(&self) -> bool {
        self.members().is_empty()
    }

    /// The nodes that it activates or fires.
    pub fn members(&self) -> &[Member] {
        match self {
            Self::Step(members) => members,
            Self::Fire(member) => std::slice::from_ref(member),
        }
    }

    /// The same with the paths that its nodes have in a state.
    pub(crate) fn deed(&self, program: &Program, state: &State) -> Deed {
        let path = |member: &Member| member.path(program, state);
        match self {
            Self::Step(members) => Deed::Step(members.iter().map(path).collect()),
            Self::Fire(member) => Deed::Fire(path(member)),
        }
    }

    /// A name that holds in every state and every version of a model: `wait`, `buy`, `buy+sell`,
    /// `fire buy`, or `towers.sell#2` for the second oldest instance.
    pub fn name<'a>(&'a self, program: &'a Program) -> impl fmt::Display + 'a {
        fmt::from_fn(move |out| {
            let graph = &model::compiled(program).graph;
            let name = |member: &Member| match member.row {
                Row::TOP => graph.node_path(member.node),
                row => format!("{}#{}", graph.node_path(member.node), row.index + 1),
            };
            let mut names: Vec<_> = self.members().iter().map(name).collect();
            names.sort();
            match self {
                Self::Fire(_) => write!(out, "fire {}", names[0]),
                Self::Step(_) if names.is_empty() => out.write_str("wait"),
                Self::Step(_) => out.write_str(&names.join("+")),
            }
        })
    }
}
