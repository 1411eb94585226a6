//! As much of a winning strategy as one play can show.

use rustc_hash::FxHashMap;

use super::arena::{Form, Side};
use super::solver::{Position, Solution};

/// The numbers of some edges from the first state on, and how that ends.
pub struct Witness {
    pub path: Vec<u32>,
    pub loops_to: Option<usize>,
    /// What is so in the last state, if the path does not loop.
    pub conclusion: Option<String>,
}

/// Follows the winner's strategy until the loser has a choice of steps. There is no witness if that
/// is so from the start.
pub fn find(solution: &Solution) -> Option<Witness> {
    let (arena, mut position) = (&solution.arena, solution.start());
    let (winner, has_steps) = (solution.winner(position), has_steps(solution));
    let mut is_steered = vec![false; arena.blocks.count()];
    for (claim, id) in arena.claims.iter().zip(0..) {
        is_steered[arena.block(id) as usize] |= matches!(claim.form, Form::Step(_)) && claim.owner == winner;
    }

    let (mut path, mut visited, mut shows_something) = (Vec::new(), FxHashMap::default(), false);
    // The first claim since the winner last steered.
    let mut reached = None;
    loop {
        if let Some(length) = visited.insert(position, path.len()) {
            let loops_to = (length < path.len()).then_some(length);
            return (!path.is_empty()).then_some(Witness { path, loops_to, conclusion: None });
        }
        let steers = is_steered[arena.block(position.claim) as usize];
        shows_something |= steers;
        reached = if steers { None } else { reached.or(Some(position.claim)) };
        let Some((next, edge)) = follow(solution, position, winner, &has_steps) else { break };
        path.extend(edge);
        position = next;
    }
    let claim = arena.claim(reached.unwrap_or(position.claim));
    let truth = Side::of(!claim.is_negated) == winner;
    let is_constant = matches!(claim.form, Form::Pick) && claim.next.is_empty();
    let conclusion = (!is_constant).then(|| format!("`{}` is {truth}", claim.text));
    shows_something.then_some(Witness { path, loops_to: None, conclusion })
}

/// The winner's move, or that move of the loser's which a play has to answer.
fn follow(
    solution: &Solution,
    position: Position,
    winner: Side,
    has_steps: &[bool],
) -> Option<(Position, Option<u32>)> {
    let (arena, mut moves) = (&solution.arena, solution.moves(position));
    match arena.claim(position.claim).form {
        Form::Atom(_) => None,
        _ if solution.owner(position) == winner => {
            moves.find(|&(next, _)| solution.is_chosen(position, next))
        }
        Form::Step(_) => None,
        Form::Pick => {
            let moves: Vec<_> =
                moves.filter(|(next, _)| has_steps[arena.block(next.claim) as usize]).collect();
            let mut recurring =
                moves.iter().filter(|(next, _)| arena.block(next.claim) == arena.block(position.claim));
            match (&moves[..], recurring.next(), recurring.next()) {
                ([only], ..) | (_, Some(only), None) => Some(*only),
                _ => None,
            }
        }
    }
}

/// For each block of claims, whether it is about more than the state at hand.
fn has_steps(solution: &Solution) -> Vec<bool> {
    let arena = &solution.arena;
    let mut claims: Vec<_> = arena.claims.iter().zip(&arena.blocks.of).collect();
    claims.sort_by_key(|&(_, block)| block);
    let mut has_steps = vec![false; arena.blocks.count()];
    for (claim, &block) in claims {
        let leads_to_steps = claim.next.iter().any(|&next| has_steps[arena.block(next) as usize]);
        has_steps[block as usize] |= leads_to_steps || matches!(claim.form, Form::Step(_));
    }
    has_steps
}
