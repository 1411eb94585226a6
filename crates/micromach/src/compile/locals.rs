//! Which local names each expression reads.

use smallvec::SmallVec;

use crate::graph::{Expr, Graph, Id, LocalId};

/// By the index of the expression. It is empty in a model without local names.
pub(super) type FreeLocals = Vec<SmallVec<[LocalId; 4]>>;

pub(super) fn free_locals(graph: &Graph) -> FreeLocals {
    let mut all = FreeLocals::new();
    for &expr in graph.exprs.all().iter().take_while(|_| !graph.locals.is_empty()) {
        let mut free: SmallVec<_> =
            expr.operands().flat_map(|operand| &all[operand.index()]).copied().collect();
        match expr {
            Expr::Local(local) | Expr::Inside(local, _) => free.push(local),
            Expr::Bind(local, ..) => free.retain(|other| *other != local),
            _ => {}
        }
        free.sort();
        free.dedup();
        all.push(free);
    }
    all
}
