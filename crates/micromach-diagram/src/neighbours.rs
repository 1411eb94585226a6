//! Chooses what is drawn of one node's neighbourhood.

use std::collections::HashMap;

use micromach::tooling::graph::{Graph, Id, Named, ScopeId};

use crate::connections::Connection;
use crate::families::{Families, MOST_APART, Unless};
use crate::view::View;

/// More signs around one could not be read. The rest are counted.
const MOST_SIGNS: usize = 60;

pub struct Neighbourhood {
    /// By the index that [`slot`] gives.
    signs: HashMap<usize, Sign>,
    /// How many neighbours have no sign.
    pub left_out: usize,
}

#[derive(Clone)]
pub struct Sign {
    pub path: String,
    pub is_centre: bool,
    pub folded_by: Option<String>,
}

impl Neighbourhood {
    /// `drawn` tells how the whole picture names things, as the centre may be one of its folded signs.
    pub fn of(
        graph: &Graph,
        view: &View,
        drawn: &Families<'_>,
        connections: &[Connection],
        centre: &str,
    ) -> Self {
        let gathered = Families::of(graph, &View { focus: None, ..view.clone() }, Unless::Everything);
        let mut signs = HashMap::new();
        for named in graph.nodes.ids().map(Named::Node).chain(graph.lets.ids().map(Named::Let)) {
            let (scope, name) = declaration(graph, named);
            let folded = [drawn, &gathered].into_iter().find(|it| it.path(scope, name) == centre);
            if !name.is_empty() && (folded.is_some() || graph.path(scope, name) == centre) {
                let folded_by = folded.and_then(|it| it.folded_by(scope, name));
                signs.insert(slot(graph, named), Sign { path: centre.into(), is_centre: true, folded_by });
            }
        }
        let mut neighbours = Vec::new();
        for ends in connections.iter().map(|it| [it.from, Named::Node(it.to)]) {
            match ends.map(|end| signs.contains_key(&slot(graph, end))) {
                [true, false] => neighbours.push(ends[1]),
                [false, true] => neighbours.push(ends[0]),
                _ => {}
            }
        }
        neighbours.retain(|&it| matches!(it, Named::Let(_)) || !declaration(graph, it).1.is_empty());
        neighbours.sort_by_key(|&named| slot(graph, named));
        neighbours.dedup();

        // Neighbours share a sign only if many of one family or definition are among them.
        let shared = neighbours.iter().map(|&named| declaration(graph, named));
        let shared: Vec<_> = shared.map(|(scope, name)| gathered.path(scope, name)).collect();
        let mut sizes: HashMap<&str, usize> = HashMap::new();
        shared.iter().for_each(|path| *sizes.entry(path).or_default() += 1);
        let (mut given, mut left_out) = (HashMap::new(), 0);
        for (&named, path) in neighbours.iter().zip(&shared) {
            let (scope, name) = declaration(graph, named);
            let sign = if sizes[&**path] > MOST_APART {
                Sign { path: path.clone(), is_centre: false, folded_by: gathered.folded_by(scope, name) }
            } else {
                Sign { path: graph.path(scope, name), is_centre: false, folded_by: None }
            };
            let fresh = given.len();
            if *given.entry(sign.path.clone()).or_insert(fresh) < MOST_SIGNS {
                signs.insert(slot(graph, named), sign);
            } else {
                left_out += 1;
            }
        }
        Self { signs, left_out }
    }

    pub fn sign(&self, graph: &Graph, named: Named) -> Option<&Sign> {
        self.signs.get(&slot(graph, named))
    }

    pub fn is_centre(&self, graph: &Graph, named: Named) -> bool {
        self.sign(graph, named).is_some_and(|sign| sign.is_centre)
    }
}

/// Numbers the nodes, and the `let`s after them.
fn slot(graph: &Graph, named: Named) -> usize {
    match named {
        Named::Node(id) => id.index(),
        Named::Let(id) => graph.nodes.len() + id.index(),
    }
}

fn declaration(graph: &Graph, named: Named) -> (ScopeId, &str) {
    match named {
        Named::Node(id) => (graph.nodes[id].scope, &graph.nodes[id].name),
        Named::Let(id) => (graph.lets[id].scope, graph.lets[id].name.as_deref().unwrap_or_default()),
    }
}
