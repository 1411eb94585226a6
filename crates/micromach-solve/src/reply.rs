//! Playing the opponent's side.

use std::cmp::Reverse;

use micromach::World;
use micromach::tooling::reading;
use micromach_explore::{Action, Deed, Edge, Limit, Search, StateId};

use crate::Game;
use crate::attractor::{Attractor, By};

/// What the opponent does if the player waits.
#[derive(Debug, PartialEq, Eq)]
pub struct Reply {
    /// Its move, which may be to wait too.
    pub deed: Deed,
    /// Whether the player could have moved instead.
    pub player_can_move: bool,
}

impl Game {
    /// The opponent's best move, as far as the search's limits let it see; `None` if the game is over or the goal is reached.
    ///
    /// It keeps the player from the goal, or else for as long as it can. Among such moves it takes
    /// the one that forces an `end` soonest, and then the one from which an `end` is nearest.
    ///
    /// # Errors
    /// The system refused memory.
    pub fn reply(&self, world: &World, search: &Search) -> Result<Option<Reply>, Limit> {
        let region = self.region(world, search)?;
        let arena = self.arena(&region, search);
        let (choices, attractor) = (arena.choices(StateId::FIRST), Attractor::new(&arena));
        if choices.is_empty() {
            return Ok(None);
        }
        let is_lost =
            |state| arena.choices(state).is_empty() && !arena.is_goal(state) && !arena.is_unexplored(state);
        let to_goal = attractor.towards(By::Player, |state| arena.is_goal(state));
        let [forced, possible] = [By::Opponent, By::Anyone].map(|by| attractor.towards(by, is_lost));
        let danger = |edge: &Edge| {
            (Reverse(to_goal.rank(edge.target)), forced.rank(edge.target), possible.rank(edge.target))
        };

        let waiting = choices.clone().find(|&choice| arena.action(choice).is_wait());
        let moves =
            waiting.iter().flat_map(|&choice| arena.outcomes(choice).chunk_by(|a, b| a.label == b.label));
        let best = moves.min_by_key(|outcomes| outcomes.iter().map(danger).max());
        let action =
            best.map_or(Action::WAIT, |outcomes| region.graph.label(outcomes[0].label).action.clone());
        Ok(Some(Reply {
            deed: action.deed(world.program(), reading::state(world)),
            player_can_move: choices.len() > usize::from(waiting.is_some()),
        }))
    }
}
