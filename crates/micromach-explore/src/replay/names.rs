//! What the names in a trace stand for.

use std::collections::HashMap;

use micromach::tooling::graph::{Graph, Kind, Named, TableId, When};
use micromach::tooling::model;
use micromach::{Node, Program, World};

use crate::trace::{DRAIN, SOURCE};
use crate::{Breach, Member};

/// MM AiR writes `_` for `.`, and names the two halves of a converter.
const DELIVERING_HALF: &str = "_source";
const PAYING_HALF: &str = "_drain";

pub(super) struct Names {
    program: Program,
    /// The path for each of MM AiR's names, and whether it means the half that delivers.
    flattened: HashMap<String, (String, bool)>,
}

impl Names {
    pub(super) fn new(program: &Program) -> Self {
        let (graph, mut flattened) = (&model::compiled(program).graph, HashMap::new());
        for (id, node) in
            graph.nodes.entries().filter(|(_, it)| it.table == TableId::TOP && !it.name.is_empty())
        {
            let path = graph.node_path(id);
            for half in [DELIVERING_HALF, PAYING_HALF].into_iter().filter(|_| node.kind == Kind::Converter) {
                flattened.entry(flat(&path) + half).or_insert((path.clone(), half == DELIVERING_HALF));
            }
            flattened.insert(flat(&path), (path, false));
        }
        Self { program: program.clone(), flattened }
    }

    /// The path that a [`Recorder`](crate::Recorder) would give a node, if the model has it.
    pub(super) fn path(&self, name: &str) -> Option<String> {
        let graph = &model::compiled(&self.program).graph;
        let plain = without_numbers(graph, name);
        match graph.named(Node::from_path(&plain).to_bits()) {
            // An action's flow may have these ends, which are no nodes.
            _ if name == SOURCE || name == DRAIN => Some(name.to_owned()),
            Some(Named::Node(_)) if plain != name => Some(name.to_owned()),
            Some(Named::Node(node)) => Some(graph.node_path(node)),
            _ => self.flattened.get(name).map(|(path, _)| path.clone()),
        }
    }

    /// Whether a name means the half of a converter that delivers.
    pub(super) fn is_delivery(&self, name: &str) -> bool {
        self.program.find(name).is_none() && self.flattened.get(name).is_some_and(|&(_, delivers)| delivers)
    }

    /// A `user` node of a world, or why there is none.
    pub(super) fn user(&self, world: &World, name: &str) -> Result<Member, String> {
        let path = self.path(name).ok_or_else(|| unknown(name))?;
        let target = world.locate(&path).map_err(|error| self.program.explain(error).to_string())?;
        let member =
            Member::of(world, target).ok_or_else(|| format!("`{name}` lacks the number of its instance"))?;
        let is_user = model::compiled(&self.program).graph.nodes[member.node].when == When::User;
        is_user.then_some(member).ok_or_else(|| format!("`{name}` is not a `user` node"))
    }
}

pub(super) fn unknown(name: &str) -> String {
    format!("the model has no node `{name}`")
}

/// What the half of a converter that delivers is known by.
pub(super) fn delivery(path: &str) -> String {
    format!("{path} (its delivery)")
}

/// Why an assertion is not violated in a world, unless it is. Without numbers, any instance will do.
pub(super) fn check_violated(world: &World, name: &str) -> Result<(), String> {
    let graph = &model::compiled(world.program()).graph;
    let plain = |id| flat(&graph.path(graph.assertions[id].scope, &graph.assertions[id].name));
    if Breach::all(world).iter().any(|breach| breach.path == name || plain(breach.assertion) == flat(name)) {
        Ok(())
    } else if graph.assertions.ids().any(|id| plain(id) == flat(&without_numbers(graph, name))) {
        Err(format!("`{name}` is not violated"))
    } else {
        Err(format!("the model has no assertion `{name}`"))
    }
}

fn flat(path: &str) -> String {
    path.replace('.', "_")
}

/// A path without the numbers of its instances. The subscripts of a family stay.
fn without_numbers(graph: &Graph, path: &str) -> String {
    let mut parts = path.split('[');
    let mut plain = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let is_numbered = matches!(
            graph.named(Node::from_path(&plain).to_bits()),
            Some(Named::Node(pool)) if graph.nodes[pool].instances.is_some()
        );
        match part.split_once(']').filter(|_| is_numbered) {
            Some((_, rest)) => plain += rest,
            None => plain.extend(["[", part]),
        }
    }
    plain
}
