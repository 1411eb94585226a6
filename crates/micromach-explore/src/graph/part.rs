//! The part of a graph that a search reaches before a limit stops it.

use micromach::World;
use micromach::tooling::graph::NodeId;

use super::StateGraph;
use crate::{Limit, Search, Undecided};

impl StateGraph {
    /// As [`StateGraph::build`], but a limit gives the graph so far along with it. The states whose
    /// successors were not all found then have no edges, and whether they are final or stuck is unknown.
    ///
    /// # Errors
    /// [`Limit::Memory`], if there is no room to begin.
    pub fn build_part(
        start: &World,
        search: &Search,
        noted: &[NodeId],
    ) -> Result<(Self, Option<Undecided>), Limit> {
        let (mut graph, cut) = Self::explore(start, search, noted)?;
        let (states, edges) = (graph.len(), &mut graph.edges);
        edges.all.truncate(edges.ends.last().copied().unwrap_or(0));
        edges.ends.resize(states, edges.all.len());
        Ok((graph, cut))
    }
}
