//! The best first move by a score, where the goal is out of sight.

use micromach::World;
use micromach::tooling::number::Real;
use micromach::tooling::reading;
use micromach_explore::{Limit, StateId};

use crate::arena::Arena;

/// The place of a state's score among all that occur, from the least. A score may be of any size.
type Rank = u32;
/// A goal beats every score.
const GOAL: Rank = Rank::MAX;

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
    pub score: Real,
}

impl Advice {
    /// Each state is valued once for each depth, however many plays lead to it. No move may be sure of a goal.
    pub(crate) fn new(
        arena: &Arena<'_>,
        start: &World,
        score: usize,
        depth: u64,
        work: u64,
    ) -> Result<Self, Limit> {
        let graph = arena.graph();
        let (scores, mut values) = ranked(arena, score)?;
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
            score: scores[worst(arena, &values, choice) as usize],
        };
        let mut moves: Vec<_> = arena.choices(StateId::FIRST).filter(|_| depth > 0).map(valued).collect();
        moves.sort_by(|left, right| right.score.order(left.score));
        Ok(Self { depth, moves })
    }
}

/// The scores that occur, from the least, and the rank of each state.
fn ranked(arena: &Arena<'_>, score: usize) -> Result<(Vec<Real>, Vec<Rank>), Limit> {
    let graph = arena.graph();
    let mut of_states = Vec::with_capacity(graph.len());
    graph.visit(graph.states(), |_, world| of_states.push(reading::probe(world, score).to_inexact()))?;
    let mut scores = of_states.clone();
    scores.sort_unstable_by(|left, right| left.order(*right));
    scores.dedup();
    let rank = |state: StateId| match arena.is_goal(state) {
        true => GOAL,
        false => scores.partition_point(|score| score.order(of_states[state.index()]).is_lt()) as Rank,
    };
    let ranks = graph.states().map(rank).collect();
    Ok((scores, ranks))
}

fn deepened(arena: &Arena<'_>, values: &[Rank]) -> Vec<Rank> {
    let best = |state| arena.choices(state).map(|choice| worst(arena, values, choice)).max();
    arena.graph().states().map(|state| best(state).unwrap_or(values[state.index()])).collect()
}

fn worst(arena: &Arena<'_>, values: &[Rank], choice: usize) -> Rank {
    arena.outcomes(choice).iter().map(|edge| values[edge.target.index()]).fold(GOAL, Rank::min)
}
