//! Paths as people type them, with the numbers of instances: `towers[2].sell`.
//!
//! A number after a node is an instance's. Any other is a family's subscript, and part of the name: `cell[3]`.

use micromach::tooling::{model, reading};
use micromach::{Instance, Node, NodeInfo, Program, When, World};

use crate::Error;

/// What a path stands for, whether or not the instances that it names are alive.
///
/// # Errors
/// The model has no such path.
pub fn find<'a>(program: &'a Program, path: &str) -> Result<NodeInfo<'a>, Error> {
    let (plain, numbered) = without_numbers(program, path)
        .filter(|(plain, numbered)| numbered.last() != Some(&plain.len()))
        .ok_or_else(|| Error::new(format!("`{path}` is not a path such as `gold` or `towers[2].xp`")))?;
    for pool in numbered.iter().map(|&length| &plain[..length]) {
        if find_plain(program, pool)?.definition().is_none() {
            return Err(Error::new(format!("`{pool}` is not an instance pool")));
        }
    }
    find_plain(program, &plain)
}

/// As [`find`], for a path that must single out one instance of every pool that it enters.
pub(crate) fn find_one<'a>(program: &'a Program, path: &str) -> Result<NodeInfo<'a>, Error> {
    let node = find(program, path)?;
    let numbers = without_numbers(program, path).map_or(0, |(_, numbered)| numbered.len());
    if numbers < pools_around(program, node).count() {
        let example = example(program, node);
        let message = format!("`{path}` lies in an instance pool: name one instance, as in `{example}`");
        return Err(Error::new(message));
    }
    Ok(node)
}

/// Whether a path or expression has a `[` after a node, as `towers[2].xp` has and `cell[3]` has not.
pub fn names_instance(program: &Program, text: &str) -> bool {
    let is_in_path = |it: char| it.is_alphanumeric() || "_$.[]".contains(it);
    text.match_indices('[').any(|(at, _)| {
        let path = text[..at].rsplit(|it| !is_in_path(it)).next().unwrap_or_default();
        program.find(path).is_some()
    })
}

/// The pool of the one instance that a path such as `heroes[2].buffs[1]` names.
pub(crate) fn pool_of_instance(program: &Program, path: &str) -> Option<Node> {
    let (pool, number) = path.strip_suffix(']')?.rsplit_once('[')?;
    number.parse::<u64>().ok().and(find_one(program, pool).ok()).map(|pool| pool.handle())
}

/// A node's path in the first instance of each pool around it.
pub(crate) fn example(program: &Program, node: NodeInfo<'_>) -> String {
    pools_around(program, node).fold(node.path(), |path, pool| with_number(path, &pool.path(), 1))
}

pub(crate) fn expect_user(program: &Program, node: NodeInfo<'_>) -> Result<(), Error> {
    if node.when() == When::User {
        return Ok(());
    }
    let users = program.nodes().filter(|node| node.when() == When::User);
    let users: Vec<_> = users.map(|node| format!("`{}`", node.path())).take(9).collect();
    let hint = match users.len() {
        0 => "the model has none".into(),
        1..9 => format!("the model has {}", users.join(", ")),
        _ => format!("the model has {} and more", users[..8].join(", ")),
    };
    Err(Error::new(format!("`{}` is not a `user` node; {hint}", node.path())))
}

/// The path of a member with the numbers of its instance: `towers.xp` becomes `towers[2].xp`.
pub fn numbered_path(world: &World, mut path: String, instance: Option<Instance>) -> String {
    let (graph, state) = (&model::compiled(world.program()).graph, reading::state(world));
    let Some(mut row) = instance.and_then(|instance| state.find(instance)) else { return path };
    while let Some(pool) = graph.tables[row.table].pool {
        path = with_number(path, &graph.node_path(pool), state.number(row));
        row = state.parent(row);
    }
    path
}

fn with_number(path: String, pool: &str, number: u64) -> String {
    match path.strip_prefix(pool) {
        Some(member) if member.starts_with('.') => format!("{pool}[{number}]{member}"),
        _ => path,
    }
}

/// Innermost first.
fn pools_around<'a>(program: &'a Program, node: NodeInfo<'a>) -> impl Iterator<Item = NodeInfo<'a>> {
    std::iter::successors(Some(node), |node| program.node(node.instance_pool()?)).skip(1)
}

/// The plain path, and the lengths of those of its beginnings that had an instance's number.
fn without_numbers(program: &Program, path: &str) -> Option<(String, Vec<usize>)> {
    let (mut plain, mut numbered, mut rest) = (String::new(), Vec::new(), path);
    while let Some((names, after)) = rest.split_once('[') {
        let (number, after) = after.split_once(']')?;
        plain += names;
        if program.find(&plain).is_some() {
            number.parse::<u64>().ok().filter(|_| after.is_empty() || after.starts_with('.'))?;
            numbered.push(plain.len());
        } else {
            plain.extend(["[", number, "]"]);
        }
        rest = after;
    }
    Some((plain + rest, numbered))
}

fn find_plain<'a>(program: &'a Program, path: &str) -> Result<NodeInfo<'a>, Error> {
    program.find(path).and_then(|node| program.node(node)).ok_or_else(|| {
        if let Some(first) = program.members(Node::from_path(path)).and_then(|mut members| members.next()) {
            return Error::new(format!("`{path}` is a family: name one member, as in `{first}`"));
        }
        let hint = nearest(program, path).map(|near| format!("; did you mean `{near}`?"));
        Error::new(format!("the model has no `{path}`{}", hint.unwrap_or_default()))
    })
}

fn nearest(program: &Program, path: &str) -> Option<String> {
    let (path, most_edits) = (path.to_lowercase(), path.len().div_ceil(3).min(3));
    let edits = |known: &str| match known.len().abs_diff(path.len()) {
        _ if known.strip_suffix(&path).is_some_and(|outer| outer.ends_with('.')) => Some(1),
        gap if gap <= most_edits => Some(strsim::osa_distance(known, &path)),
        _ => None,
    };
    let known = program.nodes().map(|node| node.path());
    let ranked = known.filter_map(|known| Some((edits(&known.to_lowercase())?, known)));
    ranked.filter(|(edits, _)| *edits <= most_edits).min_by_key(|(edits, _)| *edits).map(|(_, known)| known)
}
