//! The game of a formula: the two sides take it apart, state by state, down to a fact.

use super::{Player, Rules, Ruling};
use crate::query::arena::{Form, Side};
use crate::query::solver::{Position, Solution};

pub struct Dispute<'a> {
    solution: &'a Solution,
    /// The program's side.
    side: Side,
}

/// A position, and the edge by which it was reached if that was by a step.
type Place = (Position, Option<u32>);

impl<'a> Dispute<'a> {
    pub fn new(solution: &'a Solution, holds: bool) -> Self {
        Self { solution, side: Side::of(holds) }
    }

    fn player(&self, side: Side) -> Player {
        if side == self.side { Player::Program } else { Player::User }
    }

    /// What a side says: "`p` is true".
    fn words(&self, claim: u32, side: Side) -> String {
        let claim = self.solution.arena.claim(claim);
        format!("`{}` is {}", claim.text, Side::of(!claim.is_negated) == side)
    }
}

impl Rules for Dispute<'_> {
    type Position = Place;

    fn introduction(&self) -> String {
        format!(
            "I say that {}, and you say that it is not. We take the formula apart until a fact decides.",
            self.words(self.solution.arena.root, self.side)
        )
    }

    fn start(&self) -> Place {
        (self.solution.start(), None)
    }

    fn describe(&self, (position, _): &Place) -> String {
        let state = self.solution.explored.space.describe(position.state);
        format!("In {state}, you say that {}.", self.words(position.claim, !self.side))
    }

    fn describe_move(&self, &(from, _): &Place, &(to, edge): &Place) -> String {
        let space = &self.solution.explored.space;
        match edge.map(|edge| space.lts.edge(edge).label) {
            Some(label) => {
                format!("{}, {}", space.action(label), space.describe_change(from.state, to.state))
            }
            None => self.words(to.claim, self.solution.owner(from)),
        }
    }

    fn rule(&self, &(position, _): &Place) -> Ruling<Place> {
        let (claim, owner) = (self.solution.arena.claim(position.claim), self.solution.owner(position));
        let (player, moves) = (self.player(owner), self.solution.moves(position).collect::<Vec<_>>());
        let fact =
            |side| Ruling::Won(self.player(side), format!("Here {}.", self.words(position.claim, side)));
        match claim.form {
            Form::Atom(atom) => {
                fact(Side::of(self.solution.explored.truths.at(position.state)[atom] != claim.is_negated))
            }
            Form::Pick if moves.is_empty() => fact(!owner),
            Form::Step(_) if moves.is_empty() => Ruling::Won(
                !player,
                format!("That needs a step with this action, and {} have none.", player.pronoun()),
            ),
            Form::Pick => Ruling::Open { player, task: "Choose the reason.".into(), moves },
            Form::Step(_) => {
                let task = format!("Choose a step after which {}.", self.words(claim.next[0], owner));
                Ruling::Open { player, task, moves }
            }
        }
    }

    fn rule_on_cycle(&self, cycle: &[&Place]) -> (Player, String) {
        let arena = &self.solution.arena;
        let claims = cycle.iter().map(|(position, _)| position.claim);
        let outermost =
            claims.max_by_key(|&claim| (arena.claim(claim).priority, !claim)).unwrap_or(arena.root);
        let loser = !Side::favoured_by(arena.claim(outermost).priority);
        let (who, what) = (self.player(loser).pronoun(), self.words(outermost, loser));
        (self.player(!loser), format!("This could go on for ever, and {who} would never show that {what}."))
    }

    fn best(&self, &(position, _): &Place, moves: &[Place]) -> usize {
        moves.iter().position(|&(next, _)| self.solution.is_chosen(position, next)).unwrap_or(0)
    }
}
