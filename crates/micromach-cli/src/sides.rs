//! The value of `--opponent`, which `solve` and `play` share.

use anyhow::{Context, Result, bail};
use micromach::tooling::graph::NodeId;
use micromach::tooling::model;
use micromach::{Program, When};
use micromach_balance::Player;

pub const HELP: &str =
    "The opponent's `user` nodes: paths, instances or families (all their nodes), or patterns with one `*`";

/// The `user` nodes that these names stand for.
pub fn opponent(program: &Program, names: &[String]) -> Result<Vec<NodeId>> {
    let graph = &model::compiled(program).graph;
    let users = graph.nodes.ids().filter(|&id| graph.nodes[id].when == When::User);
    let users: Vec<_> = users.map(|id| (id, graph.node_path(id))).collect();
    let mut nodes = Vec::new();
    for name in names {
        let before = nodes.len();
        nodes.extend(users.iter().filter(|(_, path)| covers(name, path)).map(|(id, _)| *id));
        if nodes.len() == before {
            if !name.contains(['*', '[']) {
                // This fails, with the nearest name or with those of the `user` nodes.
                Player::priority(program, std::slice::from_ref(name)).context("--opponent")?;
            }
            bail!(
                "--opponent: `{name}` matches no `user` node; a member is named for all instances, as `towers.sell`"
            );
        }
    }
    Ok(nodes)
}

fn covers(name: &str, path: &str) -> bool {
    match name.split_once('*') {
        Some((start, end)) => path.strip_prefix(start).is_some_and(|rest| rest.ends_with(end)),
        None => path.strip_prefix(name).is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '['])),
    }
}
