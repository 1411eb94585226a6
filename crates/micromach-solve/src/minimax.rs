//! The best first move by a score, where the goal is out of sight.

use micromach::World;
use micromach::tooling::reading;
use micromach_explore::{Limit, StateId};

use crate::arena::Arena;

/// The first moves, by the score that they make sure of.
#[derive(Debug)]
pub struct Advice {
    /// How many moves, of both sides, were looked ahead. A limit can make it less than was asked.
    pub depth: u64,
    /// The best first. There are none if the game is over, or the depth is 0.
    pub moves: Vec<Valued>,
}

/// A first move of the player.
#[derive(Debug)]
pub struct Valued {
    /// What the player does.
    pub deed: micromach_explore::Deed,
    /// The greatest score at the depth, or at an earlier `end`, that the opponent and luck cannot prevent.
    pub score: f64,
}

impl Advice {
    /// Each state is valued once for each depth, however many plays lead to it. A goal beats every score.
    pub(crate) fn new(
        arena: &Arena<'_>,
        start: &World,
        score: usize,
        depth: u64,
        work: u64,
    ) -> Result<Self, Limit> {
        let graph = arena.graph();
        let mut values = Vec::with_capacity(graph.len());
        graph.visit(graph.states(), |state, world| {
            values.push(if arena.is_goal(state) {
                f64::INFINITY
            } else {
                reading::probe(world, score).as_real()
            });
        })?;
        let mut depth = arena.region.cut.as_ref().map_or(depth, |cut| depth.min(cut.steps));
        for done in 1..depth {
            let deeper = deepened(arena, &values);
            if deeper == values {
                break;
            } else if done.saturating_mul(graph.edge_count() as u64) > work {
                depth = done;
                break;
            }
            values = deeper;
        }
        let valued = |choice| Valued {
            deed: arena.action(choice).deed(start.program(), reading::state(start)),
            score: worst(arena, &values, choice),
        };
        let mut moves: Vec<_> = arena.choices(StateId::FIRST).filter(|_| depth > 0).map(valued).collect();
        moves.sort_by(|left, right| right.score.total_cmp(&left.score));
        Ok(Self { depth, moves })
    }
}

fn deepened(arena: &Arena<'_>, values: &[f64]) -> Vec<f64> {
    let best = |state| arena.choices(state).map(|choice| worst(arena, values, choice)).reduce(f64::max);
    arena.graph().states().map(|state| best(state).unwrap_or(values[state.index()])).collect()
}

fn worst(arena: &Arena<'_>, values: &[f64], choice: usize) -> f64 {
    arena.outcomes(choice).iter().map(|edge| values[edge.target.index()]).fold(f64::INFINITY, f64::min)
}
