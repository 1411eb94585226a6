//! Chooses what is drawn of one node's neighbourhood.

use std::collections::{HashMap, HashSet};

use micromach::tooling::graph::{Graph, Id, Named, ScopeId};

use crate::connections::Connection;
use crate::families::{Families, MOST_APART, Unless};
use crate::readings;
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
    /// Only the centre's `connections` are kept, and arrows for what formulas read are added.
    pub fn of(
        graph: &Graph,
        view: &View,
        drawn: &Families<'_>,
        connections: &mut Vec<Connection>,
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
        let neighbours = join(graph, connections, |named| signs.contains_key(&slot(graph, named)));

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
}

/// Leaves the centre's connections, and gives their far ends. Those that only a formula joins to it come last,
/// so that they are the first to be left out.
fn join(graph: &Graph, connections: &mut Vec<Connection>, is_centre: impl Fn(Named) -> bool) -> Vec<Named> {
    let far_end = |ends: [Named; 2]| {
        let is_drawn = |end| matches!(end, Named::Let(_)) || !declaration(graph, end).1.is_empty();
        ends.into_iter().find(|&end| !is_centre(end) && is_drawn(end))
    };
    connections.retain(|it| is_centre(it.from) || is_centre(it.to));
    let by_edges: HashSet<_> =
        connections.iter().filter_map(|it| far_end([it.from, it.to])).map(|end| slot(graph, end)).collect();
    let is_news = |&ends: &[Named; 2]| far_end(ends).is_some_and(|end| !by_edges.contains(&slot(graph, end)));
    connections
        .extend(readings::around(graph, &is_centre).into_iter().filter(is_news).map(Connection::reading));

    let mut neighbours: Vec<_> = connections.iter().filter_map(|it| far_end([it.from, it.to])).collect();
    neighbours.sort_by_cached_key(|&end| (!by_edges.contains(&slot(graph, end)), slot(graph, end)));
    neighbours.dedup();
    neighbours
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
