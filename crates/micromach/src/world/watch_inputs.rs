//! Which pools a watched value reads, so that setting any other need not work it out again.

use crate::compile::Compiled;
use crate::error::Error;
use crate::graph::{Expr, Named, NodeId, TableId};
use crate::hash::Map;
use crate::memory::{collect, extend, push, room_for_one};

/// Every node whose amount can bear on the value, each once.
pub(super) fn inputs(model: &Compiled, named: Named) -> Result<Vec<NodeId>, Error> {
    let (graph, mut nodes) = (&model.graph, Vec::new());
    // Which rows a table has depends on its pool and on every pool around that.
    let pools_around = |table: TableId| {
        std::iter::successors(graph.tables[table].pool, |&pool| graph.tables[graph.nodes[pool].table].pool)
    };
    let mut pending = collect([match named {
        Named::Node(node) => Expr::Value(node),
        Named::Let(id) => Expr::Let(id),
    }])?;
    let mut seen = Map::default();
    while let Some(expr) = pending.pop() {
        if room_for_one(&mut seen)?.insert(expr, ()).is_some() {
            continue;
        }
        let mut follow = |id| push(&mut pending, graph.exprs[id]);
        expr.operands().try_for_each(&mut follow)?;
        match expr {
            Expr::Value(node) | Expr::Takeable(node) => {
                push(&mut nodes, node)?;
                graph.nodes[node].add.into_iter().try_for_each(follow)?;
            }
            Expr::Let(id) => follow(graph.lets[id].body)?,
            Expr::Active(node) => {
                for condition in model.wiring.conditions[node].iter().map(|&id| &graph.conditions[id]) {
                    follow(condition.test)?;
                    extend(&mut nodes, pools_around(condition.table))?;
                }
            }
            Expr::Fold { over, .. } => extend(&mut nodes, pools_around(over))?,
            _ => {}
        }
    }
    nodes.sort_unstable();
    nodes.dedup();
    Ok(nodes)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Node, Program, Source};

    #[test]
    fn a_value_reads_through_lets_bonuses_activity_and_sums() {
        let model = "Item { pool wear }  Hero { pool xp  pool items of Item }  pool heroes of Hero
            pool a  pool b add (a * 2)  pool c  pool unread  auto source s  s --> unread  c .> 1.> s
            auto source t  t --> unread  heroes.xp .> 1.> t
            let twice = b + b  let further = twice + 1  let busy = active s  let all_busy = active t
            let worn = sum(heroes.items.wear)
            let twice_of(x) = 2 * x  let listed = [3, 4][mod(twice_of(c), 2)] + now
            let best = greatest(h in heroes if h.xp > a : 1)";
        let program = Program::compile(&[Source::new("model.mm", model)]).unwrap();
        let model = program.compiled();
        for (path, expected) in [
            ("a", &["a"][..]),
            ("further", &["a", "b"]),
            ("listed", &["c"]),
            ("best", &["a", "heroes", "heroes.xp"]),
            ("busy", &["c"]),
            ("all_busy", &["heroes", "heroes.xp"]),
            ("worn", &["heroes", "heroes.items", "heroes.items.wear"]),
        ] {
            let named = model.graph.named(Node::from_path(path).0).unwrap();
            let mut found: Vec<_> =
                inputs(model, named).unwrap().iter().map(|&id| model.graph.node_path(id)).collect();
            found.sort();
            assert_eq!(found, expected, "{path}");
        }
    }
}
