//! Smaller systems that behave the same.

use micromach_explore::Limit;

use super::{Budget, Components, Edge, Lts, Partition, SILENT, State};

/// A system with one state for each class of another's. Its edges are sorted.
#[derive(Debug)]
pub struct Quotient {
    pub lts: Lts,
    classes: Vec<State>,
}

impl Quotient {
    /// Merges strongly bisimilar states.
    pub fn strong(lts: &Lts, budget: Budget) -> Result<Self, Limit> {
        let partition = Partition::strong(lts, budget)?;
        Ok(Self::merge(lts, partition.count(), partition.of, false))
    }

    /// Merges branching bisimilar states, which no weak relation tells apart. No silent cycle is left.
    ///
    /// Signatures can grow to the square of a silent chain whose states all offer something else.
    /// Little would be merged along it, so then only the strongly bisimilar states are.
    pub fn weak(lts: &Lts, budget: Budget) -> Result<Self, Limit> {
        let cycles = Components::new(lts, |edge| edge.label == SILENT);
        let acyclic = Self::merge(lts, cycles.count(), cycles.of, true);
        let in_proportion = budget.at_most((1 << 20) + 256 * lts.edge_count() as u64);
        let partition = Partition::branching(&acyclic.lts, in_proportion)
            .or_else(|_| Partition::strong(&acyclic.lts, budget))?;
        let reduced = Self::merge(&acyclic.lts, partition.count(), partition.of, true);
        let classes = acyclic.classes.iter().map(|&state| reduced.class(state)).collect();
        Ok(Self { classes, lts: reduced.lts })
    }

    pub fn class(&self, state: State) -> State {
        self.classes[state as usize]
    }

    /// The system of its weak edges, on which a weak relation is a strong one.
    pub fn saturated(&self, mut budget: Budget) -> Result<Lts, Limit> {
        let mut saturated = Lts::default();
        for edges in self.lts.states().map(|state| self.lts.weak_edges(state)) {
            // Whoever refines it needs room for its reverse and its signatures too.
            budget.spend(4 * size_of_val(&edges[..]))?;
            saturated.push(edges);
        }
        Ok(saturated)
    }

    fn merge(lts: &Lts, count: usize, classes: Vec<State>, drops_silent_loops: bool) -> Self {
        let class = |state: State| classes[state as usize];
        let edges = lts
            .all_edges()
            .map(|(origin, edge)| (class(origin), Edge { target: class(edge.target), ..edge }))
            .filter(|(origin, edge)| !(drops_silent_loops && edge.label == SILENT && edge.target == *origin));
        Self { lts: Lts::gather(count, edges).sorted(), classes }
    }
}
