//! The shortest series of actions, where nobody is in the way.

use micromach::{Error, World};
use micromach_explore::{Action, Edge, Limit, Luck, StateGraph, StateId, Trace};

use crate::arena::Arena;
use crate::attractor::Distances;
use crate::{Game, strategy};

/// A lucky seed is sought among at most so many, and for at most so many moves in all.
const MOST_SEEDS: u64 = 10_000;
const MOST_MOVES: u64 = 200_000;

/// A series of actions than which no shorter one can reach the goal.
#[derive(Debug)]
pub struct Series {
    /// A play of it that does.
    pub trace: Trace,
    /// Whether some roll or order of turns would make it miss.
    pub needs_luck: bool,
    /// If so, a seed under which it does not, if one was found.
    pub lucky_seed: Option<u64>,
    /// Whether it may need a refused action to draw anew, as none does in a game.
    pub(crate) is_doubtful: bool,
}

impl Series {
    /// `sure` has the distances that no luck can lengthen.
    pub(crate) fn shortest(
        game: &Game,
        arena: &Arena<'_>,
        sure: &Distances,
        start: &World,
    ) -> Result<Option<Self>, Limit> {
        let graph = arena.graph();
        let Some(nearest) = graph.states().find(|&state| arena.is_goal(state)) else { return Ok(None) };
        let mut path = graph.path_to(nearest);
        if sure.rank(StateId::FIRST) as usize == path.len() {
            path = strategy::longest_play(arena, sure);
        }
        let (trace, needs_luck) = (graph.trace(&path)?, can_miss(graph, &path));
        let lucky_seed = if needs_luck { lucky_seed(game, &trace, start)? } else { None };
        let is_doubtful = needs_luck && lucky_seed.is_none() && refuses_a_draw(graph, &path);
        Ok(Some(Self { trace, needs_luck, lucky_seed, is_doubtful }))
    }
}

fn refuses_a_draw(graph: &StateGraph, path: &[Edge]) -> bool {
    let origins = [StateId::FIRST].into_iter().chain(path.iter().map(|edge| edge.target));
    origins.zip(path).any(|(state, edge)| {
        let index = graph.edges(state).iter().position(|other| other == edge);
        index.is_some_and(|index| graph.luck(state, index) == Luck::Refused)
    })
}

/// Follows the path's actions into every outcome.
fn can_miss(graph: &StateGraph, path: &[Edge]) -> bool {
    let mut states = vec![StateId::FIRST];
    for edge in path {
        let action = &graph.label(edge.label).action;
        states = states.iter().flat_map(|&state| after(graph, state, action)).collect();
        states.retain(|&state| !graph.is_final(state));
        states.sort_unstable();
        states.dedup();
    }
    !states.is_empty()
}

/// Activating a node that cannot act is waiting, and a refused firing or an ended game stays as it is.
fn after(graph: &StateGraph, state: StateId, action: &Action) -> Vec<StateId> {
    let edges = graph.edges(state).iter().filter(|edge| graph.label(edge.label).action == *action);
    let targets: Vec<_> = edges.map(|edge| edge.target).collect();
    match action {
        _ if !targets.is_empty() => targets,
        Action::Step(members) if !members.is_empty() => after(graph, state, &Action::WAIT),
        _ => vec![state],
    }
}

fn lucky_seed(game: &Game, trace: &Trace, start: &World) -> Result<Option<u64>, Error> {
    let mut world = start.try_clone()?;
    let seeds = if start.step_number() > 0 { 0 } else { MOST_MOVES / trace.transitions.len().max(1) as u64 };
    for seed in 0..seeds.min(MOST_SEEDS) {
        world.reset(seed)?;
        if trace.transitions.iter().all(|it| it.deed.perform(&mut world).is_some()) && game.is_reached(&world)
        {
            return Ok(Some(seed));
        }
    }
    Ok(None)
}
