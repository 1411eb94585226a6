//! Whether a verdict on the graph is also one on the game.
//!
//! Once an action is refused after a draw, a game is *bound* to that draw, and may lack any edge in which an action
//! draws. It may then be stuck where the graph is not. A verdict is certain if its evidence needs neither.

use micromach_explore::{Luck, StateId};

use super::Explored;
use super::arena::{Form, Side};
use super::solver::{Position, Solution};
use crate::formula::Atom;
use crate::graph::State;
use crate::space::Space;

fn luck(space: &Space, state: State, edge: u32) -> Luck {
    space.graph.luck(StateId(state), (edge - space.lts.numbers(state).start) as usize)
}

/// Whether a state can be left, but only by the draw of an action.
fn may_lock(space: &Space, state: State) -> bool {
    let ways_out = space.lts.numbers(state).filter(|&edge| space.lts.edge(edge).target != state);
    ways_out.map(|edge| luck(space, state, edge)).min().is_some_and(|least| least != Luck::None)
}

/// Whether a game has the play along these edges.
pub fn is_playable(space: &Space, path: &[u32]) -> bool {
    let origins = [0].into_iter().chain(path.iter().map(|&edge| space.lts.edge(edge).target));
    origins.zip(path).all(|(state, &edge)| luck(space, state, edge) != Luck::Refused)
}

/// Whether each play of a game is one of the graph, with the same atoms true.
pub fn has_every_play(Explored { space, parsed, .. }: &Explored) -> bool {
    let sees_locks = space.rules.progress || parsed.atoms.contains(&Atom::Stuck);
    !(sees_locks && space.lts.states().any(|state| may_lock(space, state)))
}

/// Whether the winner's strategy also wins in a game.
pub fn wins_in_a_game(solution: &Solution) -> bool {
    let (arena, Explored { space, parsed, .. }) = (&solution.arena, &solution.explored);
    let winner = solution.winner(solution.start());
    let mut must_end = vec![false; arena.blocks.count()];
    for (claim, id) in arena.claims.iter().zip(0..).filter(|(claim, _)| claim.priority > 0) {
        must_end[arena.block(id) as usize] |= Side::favoured_by(claim.priority) != winner;
    }

    // For each position: whether it was met, and whether in a bound game, which asks more.
    let mut met = vec![None; arena.claims.len() * space.lts.len()];
    let mut open = Vec::new();
    let mut meet = |position: Position, is_bound: bool, open: &mut Vec<_>| {
        let met = &mut met[position.state as usize * arena.claims.len() + position.claim as usize];
        if *met < Some(is_bound) {
            *met = Some(is_bound);
            open.push((position, is_bound));
        }
    };
    meet(solution.start(), false, &mut open);
    while let Some((position, is_bound)) = open.pop() {
        let (claim, state, moves) = (arena.claim(position.claim), position.state, solution.moves(position));
        match claim.form {
            Form::Atom(atom) if parsed.atoms[atom] == Atom::Stuck && is_bound && may_lock(space, state) => {
                return false;
            }
            Form::Atom(_) => {}
            _ if solution.owner(position) == winner => {
                let most = if is_bound { Luck::None } else { Luck::Fresh };
                let mut chosen = moves.filter(|&(next, _)| solution.is_chosen(position, next));
                match chosen.find(|&(_, edge)| edge.is_none_or(|edge| luck(space, state, edge) <= most)) {
                    Some((next, _)) => meet(next, is_bound, &mut open),
                    None => return false,
                }
            }
            Form::Pick => moves.for_each(|(next, _)| meet(next, is_bound, &mut open)),
            Form::Step(_) => {
                let is_bound = is_bound || space.graph.refuses_a_draw(StateId(state));
                moves.for_each(|(next, _)| meet(next, is_bound, &mut open));
                // The rule of progress has dropped the loop that is all a locked game has left.
                if is_bound && space.rules.progress && may_lock(space, state) {
                    let stall = Position { claim: claim.next[0], state };
                    if must_end[arena.block(position.claim) as usize] || solution.winner(stall) != winner {
                        return false;
                    }
                    meet(stall, true, &mut open);
                }
            }
        }
    }
    true
}
