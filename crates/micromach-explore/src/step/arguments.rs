//! The arguments that an action can be fired with.

use micromach::tooling::graph::{Domain, Graph, Parameter};
use micromach::tooling::reading::{Row, State};

use crate::{Given, Member};

/// All sets of arguments for one action in one state.
#[derive(Clone, Copy)]
pub(super) struct Arguments<'a> {
    graph: &'a Graph,
    state: &'a State,
    row: Row,
    parameters: &'a [Parameter],
}

impl<'a> Arguments<'a> {
    /// A node that is no action has one set, which is empty.
    pub(super) fn of(graph: &'a Graph, state: &'a State, Member { node, row }: Member) -> Self {
        let parameters = graph.nodes[node].action.map_or(&[][..], |id| &graph.actions[id].parameters);
        Self { graph, state, row, parameters }
    }

    /// The least and the greatest of what can follow some arguments, unless nothing can.
    fn bounds(self, earlier: &[Given]) -> Option<(Given, Given)> {
        match self.parameters[earlier.len()].domain {
            Domain::Whole(low, high) => (low <= high).then_some((Given::Whole(low), Given::Whole(high))),
            Domain::Instance(place) => {
                let named = self.parameters.iter().zip(earlier).find(|(it, _)| it.local == place.within);
                let within = if let Some((_, &Given::Instance(row))) = named { row } else { self.row };
                let pool = &self.graph.nodes[place.node];
                let mut rows = self.state.inside(self.state.around(within, pool.table), pool.instances?);
                Some((Given::Instance(rows.clone().next()?), Given::Instance(rows.next_back()?)))
            }
        }
    }

    /// Goes on to the first set, or else to the one after `given`. Gives false if there is none.
    pub(super) fn advance(self, given: &mut Vec<Given>, is_first: bool) -> bool {
        if !is_first && !self.count_up(given) {
            return false;
        }
        while given.len() < self.parameters.len() {
            match self.bounds(given) {
                Some((least, _)) => given.push(least),
                None if self.count_up_instance(given) => {}
                None => return false,
            }
        }
        true
    }

    /// Gets past an empty pool, which no other number would fill.
    fn count_up_instance(self, given: &mut Vec<Given>) -> bool {
        let Domain::Instance(place) = self.parameters[given.len()].domain else { return false };
        given.truncate(self.parameters.iter().position(|it| it.local == place.within).map_or(0, |at| at + 1));
        self.count_up(given)
    }

    /// Raises the last argument that can be, and drops those after it.
    fn count_up(self, given: &mut Vec<Given>) -> bool {
        while let Some(last) = given.pop() {
            if self.bounds(given).is_some_and(|(_, greatest)| last < greatest) {
                given.push(match last {
                    Given::Whole(whole) => Given::Whole(whole + 1),
                    Given::Instance(row) => Given::Instance(Row { index: row.index + 1, ..row }),
                });
                return true;
            }
        }
        false
    }

    /// Whether these are one of the sets.
    pub(super) fn contains(self, given: &[Given]) -> bool {
        let fits = |at: usize| {
            self.bounds(&given[..at]).is_some_and(|(low, high)| (low..=high).contains(&given[at]))
        };
        given.len() == self.parameters.len() && (0..given.len()).all(fits)
    }

    /// How many sets there are, found without listing them.
    pub(super) fn count(self) -> u128 {
        self.count_within(None, self.row)
    }

    /// The same for the parameters that lie within an instance for the one at `outer`, or else within none.
    fn count_within(self, outer: Option<usize>, row: Row) -> u128 {
        let counts = self.parameters.iter().enumerate().map(|(at, parameter)| match parameter.domain {
            Domain::Whole(low, high) if outer.is_none() => {
                (i128::from(high) - i128::from(low) + 1).max(0) as u128
            }
            Domain::Instance(place)
                if self.parameters.iter().position(|it| it.local == place.within) == outer =>
            {
                let pool = &self.graph.nodes[place.node];
                let rows =
                    pool.instances.map(|table| self.state.inside(self.state.around(row, pool.table), table));
                rows.into_iter()
                    .flatten()
                    .map(|row| self.count_within(Some(at), row))
                    .fold(0, u128::saturating_add)
            }
            _ => 1,
        });
        counts.fold(1, u128::saturating_mul)
    }
}
