//! Orders things after what they depend on, and reports what depends on itself.

use super::builder::Builder;
use crate::diagnostic::report;
use crate::graph::{Kind, LetId, NodeId, Span};

/// Something that an expression can both read and define.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Quantity {
    Let(LetId),
    /// Defined by `add`.
    Value(NodeId),
    /// Defined by conditions.
    Active(NodeId),
}

/// Orders `0..count` so that for each link `(a, b)`, `b` comes before `a`, but for one link in each cycle.
pub(super) fn dependencies_first(count: usize, links: &[(u32, u32)]) -> Vec<u32> {
    // Each item's links are a list through `next_link`, which the search uses up.
    let (mut first_link, mut next_link) = (vec![None; count], vec![None; links.len()]);
    for (index, &(from, _)) in links.iter().enumerate().rev() {
        next_link[index] = first_link[from as usize].replace(index as u32);
    }
    let (mut order, mut trail, mut is_seen) = (Vec::with_capacity(count), Vec::new(), vec![false; count]);
    let mut see = |item: u32| (!std::mem::replace(&mut is_seen[item as usize], true)).then_some(item);
    for root in 0..count as u32 {
        trail.extend(see(root));
        while let Some(&item) = trail.last() {
            match first_link[item as usize] {
                Some(link) => {
                    first_link[item as usize] = next_link[link as usize];
                    trail.extend(see(links[link as usize].1));
                }
                None => order.extend(trail.pop()),
            }
        }
    }
    order
}

/// The indices of the links that [`dependencies_first`] could not honour. Each closes a cycle.
pub(super) fn closing_links(order: &[u32], links: &[(u32, u32)]) -> Vec<usize> {
    let mut ranks = vec![0_u32; order.len()];
    for (&item, rank) in order.iter().zip(0..) {
        ranks[item as usize] = rank;
    }
    (0..links.len()).filter(|&link| ranks[links[link].1 as usize] >= ranks[links[link].0 as usize]).collect()
}

impl Builder<'_, '_> {
    pub(super) fn check_dependencies(&mut self) {
        if self.dependencies.is_empty() {
            return;
        }
        let (lets, nodes) = (self.graph.lets.len() as u32, self.graph.nodes.len() as u32);
        let index = |quantity| match quantity {
            Quantity::Let(id) => id.0,
            Quantity::Value(node) => lets + node.0,
            Quantity::Active(node) => lets + nodes + node.0,
        };
        let links: Vec<_> =
            self.dependencies.iter().map(|&(reader, read, _)| (index(reader), index(read))).collect();
        for link in closing_links(&dependencies_first((lets + 2 * nodes) as usize, &links), &links) {
            let (reader, read, span) = self.dependencies[link];
            self.report_cycle(reader, read, span);
        }
    }

    pub(super) fn report_cycle(&mut self, reader: Quantity, read: Quantity, span: Span) {
        report!(
            self.report,
            DependsOnItself,
            span,
            match reader == read {
                true => format!("{} depends on itself", self.describe(read)),
                false =>
                    format!("{} depends on itself, through {}", self.describe(read), self.describe(reader)),
            },
            "a formula holds no state: to build on an earlier value, keep it in a pool"
        );
    }

    fn describe(&self, quantity: Quantity) -> String {
        match quantity {
            Quantity::Let(id) => format!("`{}`", self.written(self.graph.lets[id].span)),
            Quantity::Value(node) => format!("the `add` of `{}`", self.graph.nodes[node].name),
            Quantity::Active(node) => format!("whether `{}` is active", self.graph.nodes[node].name),
        }
    }

    /// Gives each gate the length of the longest chain of gates above it.
    pub(super) fn rank_gates(&mut self) {
        let nodes = &mut self.graph.nodes;
        let is_gate = |node: NodeId| nodes[node].kind == Kind::Gate;
        let chained: Vec<_> =
            self.graph.flows.iter().filter(|flow| is_gate(flow.origin) && is_gate(flow.target)).collect();
        if chained.is_empty() {
            return;
        }
        let mut links: Vec<_> = chained.iter().map(|flow| (flow.origin.0, flow.target.0)).collect();
        let order = dependencies_first(nodes.len(), &links);
        for flow in closing_links(&order, &links).into_iter().map(|link| chained[link]) {
            let message = format!("this flow closes a cycle of gates at `{}`", nodes[flow.target].name);
            report!(self.report, GateCycle, flow.span, message, "put a pool or a delay in the cycle");
        }
        links.sort_unstable();
        for &origin in order.iter().rev() {
            let depth = nodes[NodeId(origin)].gate_depth + 1;
            let outputs = &links[links.partition_point(|link| link.0 < origin)..];
            for &(_, target) in outputs.iter().take_while(|link| link.0 == origin) {
                let target = &mut nodes[NodeId(target)];
                target.gate_depth = target.gate_depth.max(depth);
            }
        }
    }
}
