//! What the player may do.

use std::fmt;

use micromach::tooling::graph::{Graph, Named, NodeId, ScopeId, When};
use micromach::tooling::model;
use micromach::tooling::reading::{self, Row, State};
use micromach::{Argument, Node, Program, Target, World};

use crate::{Amount, Deed};

/// Which sets of `user` nodes the player may activate for one step.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Actions {
    /// Any set, as a game can.
    Any,
    /// None, or one that is then active and, if it has flows, moves something. An action must succeed.
    #[default]
    One,
}

/// Which transitions a state has.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Rules {
    /// What may be activated for a step.
    pub actions: Actions,
    /// Whether a firing of one `user` node that is not refused is a transition too. Those of an
    /// action with parameters always are, as it can be run in no other way.
    pub fire: bool,
    /// Whether a transition that changes nothing exists only where there is no other.
    pub progress: bool,
}

impl Rules {
    /// Whether a model has firings under these rules although they are not asked for.
    pub fn adds_firings(self, program: &Program) -> bool {
        let graph = &model::compiled(program).graph;
        !self.fire && graph.nodes.entries().any(|(id, it)| it.when == When::User && has_parameters(graph, id))
    }
}

pub(crate) fn has_parameters(graph: &Graph, node: NodeId) -> bool {
    graph.nodes[node].action.is_some_and(|id| !graph.actions[id].parameters.is_empty())
}

/// The nodes that are members of the family with this path, or of a part of it: `craft`, or `grid[2]`.
pub fn family(graph: &Graph, path: &str) -> Vec<NodeId> {
    let is_member = |&id: &NodeId| {
        let (whole, name) = (graph.node_path(id), &graph.nodes[id].name);
        whole.strip_prefix(path).is_some_and(|rest| rest.starts_with(['.', '[']) && rest.len() < name.len())
    };
    graph.nodes.ids().filter(is_member).collect()
}

/// An argument of an action.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Given {
    /// A whole number.
    Whole(i64),
    /// An instance, which is known by its rank in order of age.
    Instance(Row),
}

impl Given {
    /// What a world knows by an argument, unless that is an instance that it lacks.
    pub(crate) fn of(state: &State, argument: Argument) -> Option<Self> {
        match argument {
            Argument::Whole(whole) => Some(Self::Whole(whole)),
            Argument::Instance(instance) => state.find(instance).map(Self::Instance),
        }
    }

    /// What a world in this state knows it by.
    pub(crate) fn argument(self, state: &State) -> Argument {
        match self {
            Self::Whole(whole) => whole.into(),
            Self::Instance(row) => state.instance(row).expect("the row is that of an instance").into(),
        }
    }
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
    /// Fires a `user` node between steps, with an argument for each of its parameters.
    Fire(Member, Vec<Given>),
}

/// What an edge of the graph says of its transition.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Label {
    /// What the player did.
    pub action: Action,
    /// Those of the noted nodes that were active and, if they have flows, moved something, in any
    /// instance; and the noted actions that succeeded. They are sorted.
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
    pub(crate) fn amount(self, world: &World) -> Amount {
        reading::state(world).number_in(model::compiled(world.program()), self.node, self.row).into()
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

/// The path of an instance, with its number: `towers[3]`.
pub(crate) fn instance_path(graph: &Graph, state: &State, row: Row) -> String {
    let scope = &graph.scopes[graph.tables[row.table].scope];
    format!("{}[{}]", numbered_path(graph, state, scope.parent, &scope.name, row), state.number(row))
}

/// `give(a, b)`, or only the path if there are no arguments.
fn call(path: String, given: &[Given], instance: impl Fn(Row) -> String) -> String {
    let text = |given: &Given| match *given {
        Given::Whole(whole) => whole.to_string(),
        Given::Instance(row) => instance(row),
    };
    if given.is_empty() {
        path
    } else {
        format!("{path}({})", Vec::from_iter(given.iter().map(text)).join(", "))
    }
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
            Self::Fire(member, _) => std::slice::from_ref(member),
        }
    }

    /// The same with the paths that its nodes have in a state.
    pub fn deed(&self, program: &Program, state: &State) -> Deed {
        let path = |member: &Member| member.path(program, state);
        match self {
            Self::Step(members) => Deed::Step(members.iter().map(path).collect()),
            Self::Fire(member, given) => {
                let graph = &model::compiled(program).graph;
                Deed::Fire(call(path(member), given, |row| instance_path(graph, state, row)))
            }
        }
    }

    /// A name that holds in every state and every version of a model: `wait`, `buy`, `buy+sell`,
    /// `fire buy`, or with the second oldest instance `towers.sell#2` and `fire heal(heroes#2, 5)`.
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
                Self::Fire(_, given) => {
                    let pool =
                        |row: Row| graph.tables[row.table].pool.map(|node| name(&Member { node, row }));
                    write!(out, "fire {}", call(names.concat(), given, |row| pool(row).unwrap_or_default()))
                }
                Self::Step(_) if names.is_empty() => out.write_str("wait"),
                Self::Step(_) => out.write_str(&names.join("+")),
            }
        })
    }
}
