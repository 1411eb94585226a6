//! All that a game can pass to a call, or be told of by one.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use anyhow::{Result, bail};
use micromach::tooling::model::compiled;
use micromach::{Kind, Node, NodeInfo, Program};

pub struct Path {
    pub text: String,
    pub handle: u64,
    /// What it stands for, in words. A node, a label, an assertion and an `end` may share one path.
    pub kinds: BTreeSet<&'static str>,
}

/// They are sorted, so that moving a declaration changes nothing. No two have the same handle.
pub fn list(program: &Program) -> Result<Vec<Path>> {
    let graph = &compiled(program).graph;
    let nodes = program.nodes().map(|node| (node.path(), kind_of(node)));
    let families = graph.families.iter().map(|it| (graph.path(it.scope, &it.name), "family"));
    let labels =
        graph.flows.iter().filter_map(|it| Some((graph.path(it.scope, it.label.as_ref()?), "label")));
    let assertions = program.assertions().map(|it| (it.path(), "assertion"));
    let ends = program.ends().map(|it| (it.path(), "end"));

    let mut kinds = BTreeMap::<_, BTreeSet<_>>::new();
    for (text, kind) in nodes.chain(families).chain(labels).chain(assertions).chain(ends) {
        kinds.entry(text).or_default().insert(kind);
    }
    let path = |(text, kinds): (String, _)| Path { handle: Node::from_path(&text).to_bits(), text, kinds };
    let paths: Vec<_> = kinds.into_iter().map(path).collect();

    // The compiler compares only the handles of nodes and `let`s.
    let mut owners = HashMap::new();
    for Path { text, handle, .. } in &paths {
        if let Some(other) = owners.insert(handle, text) {
            bail!("`{other}` and `{text}` have the same handle: rename one of them");
        }
    }
    Ok(paths)
}

fn kind_of(node: NodeInfo<'_>) -> &'static str {
    match node.kind() {
        None => "let",
        Some(Kind::Pool) if node.definition().is_some() => "instance pool",
        Some(Kind::Pool) if node.is_real() => "real pool",
        Some(Kind::Pool) => "pool",
        Some(Kind::Source) => "source",
        Some(Kind::Drain) => "drain",
        Some(Kind::Gate) => "gate",
        Some(Kind::Converter) => "converter",
        Some(Kind::Delay) => "delay",
        Some(Kind::Choice) => "choice",
        Some(Kind::Action) => "action",
    }
}
