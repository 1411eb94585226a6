//! Puts what depends on other things after them.

use std::collections::HashSet;

pub struct Order {
    /// Each vertex comes after those that its edges lead to, but for the edges that close a cycle.
    pub vertices: Vec<usize>,
    pub closing_edges: HashSet<usize>,
}

/// `edges` gives a vertex's edges, each with the vertex that it leads to.
pub fn depth_first(
    roots: impl Iterator<Item = usize>,
    edges: impl Fn(usize) -> Vec<(usize, usize)>,
) -> Order {
    let mut order = Order { vertices: Vec::new(), closing_edges: HashSet::new() };
    let (mut seen, mut done, mut path) = (HashSet::new(), HashSet::new(), Vec::new());
    for root in roots {
        if seen.insert(root) {
            path.push((root, edges(root).into_iter()));
        }
        while let Some((vertex, rest)) = path.last_mut() {
            match rest.next() {
                Some((_, next)) if seen.insert(next) => path.push((next, edges(next).into_iter())),
                Some((edge, next)) if !done.contains(&next) => _ = order.closing_edges.insert(edge),
                Some(_) => {}
                None => {
                    done.insert(*vertex);
                    order.vertices.push(*vertex);
                    path.pop();
                }
            }
        }
    }
    order
}
