//! The game of the trace and testing relations: one player builds a play step by step, and the other
//! follows it in every way at once. In testing, the first may then also name what a version refuses.

use super::matching::{NO_DIFFERENCE, claims, leaders};
use super::{Player, Rules, Ruling};
use crate::compare::Version;
use crate::compare::joint::Joint;
use crate::compare::plays::{Challenge, Distinction, Sets, is_subset};
use crate::graph::State;

pub struct Following<'a> {
    joint: &'a Joint<'a>,
    distinction: Option<&'a Distinction>,
    attacker: Player,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Position {
    Even(Sets),
    Challenged(Sets, Version, Challenge),
    /// A version has come to rest in the first class, and the other in the second.
    AtRest(Version, State, State),
}

impl<'a> Following<'a> {
    pub fn new(joint: &'a Joint<'a>, distinction: Option<&'a Distinction>, holds: bool) -> Self {
        Self { joint, distinction, attacker: if holds { Player::User } else { Player::Program } }
    }

    fn challenges(&self, sets: &Sets) -> Vec<Position> {
        let (continuations, mut moves) = (self.joint.continuations(sets), Vec::new());
        for &version in self.joint.relation.leaders() {
            let steps = continuations.iter().filter(|(_, next)| !next[version as usize].is_empty());
            let mut challenges: Vec<_> = steps.map(|&(label, _)| Challenge::Step(label)).collect();
            if self.joint.relation.sees_refusals() {
                let places = self.joint.resting_places(&sets[version as usize]);
                challenges.extend(places.into_iter().map(|(_, class)| Challenge::Refusal(class)));
            }
            moves.extend(challenges.into_iter().map(|it| Position::Challenged(sets.clone(), version, it)));
        }
        moves
    }

    fn answers(&self, sets: &Sets, version: Version, challenge: Challenge) -> Vec<Position> {
        match challenge {
            Challenge::Step(step) => {
                let continuations = self.joint.continuations(sets).into_iter();
                let matching = continuations
                    .filter(|(label, next)| *label == step && !next[!version as usize].is_empty());
                matching.map(|(_, next)| Position::Even(next)).collect()
            }
            Challenge::Refusal(class) => {
                let places = self.joint.resting_places(&sets[!version as usize]).into_iter();
                places.map(|(_, other)| Position::AtRest(version, class, other)).collect()
            }
        }
    }

    fn describe_rest(&self, version: Version, class: State) -> String {
        format!("{version} is left with {}", self.joint.describe_labels(&self.joint.offers(class)))
    }

    /// What the evidence says to do.
    fn planned(&self, sets: &Sets) -> Option<Position> {
        let distinction = self.distinction?;
        let step = distinction.shared.iter().find(|(before, _)| before == sets);
        let challenge = step.map_or(distinction.challenge, |&(_, label)| Challenge::Step(label));
        Some(Position::Challenged(sets.clone(), distinction.version, challenge))
    }
}

impl Rules for Following<'_> {
    type Position = Position;

    fn introduction(&self) -> String {
        let (attacker, defender) = (self.attacker.pronoun(), (!self.attacker).pronoun());
        let mut text = format!(
            "{}\nIn each round {attacker} add a step of {} to a play, and {defender} follow it in the other, in every way at once.",
            claims(self.joint, self.attacker),
            leaders(self.joint),
        );
        if self.joint.relation.sees_refusals() {
            text += &format!(
                "\nOr {attacker} stop where the play may have led, and {defender} must stop where the other has nothing more to offer."
            );
        }
        text
    }

    fn start(&self) -> Position {
        Position::Even(self.joint.first_sets())
    }

    fn describe(&self, position: &Position) -> String {
        match *position {
            Position::Even(_) | Position::Challenged(_, _, Challenge::Step(_)) => {
                "Both versions have the play so far.".into()
            }
            Position::Challenged(_, version, Challenge::Refusal(class)) => {
                self.describe_rest(version, class) + "."
            }
            Position::AtRest(version, class, other) => {
                format!("{}.\n{}.", self.describe_rest(version, class), self.describe_rest(!version, other))
            }
        }
    }

    fn describe_move(&self, _: &Position, to: &Position) -> String {
        match *to {
            Position::Even(_) => "follow it".into(),
            Position::Challenged(_, version, Challenge::Step(label)) => {
                format!("in {version}, {}", self.joint.describe_label(label))
            }
            Position::Challenged(_, version, Challenge::Refusal(class)) => {
                format!("stop where {}", self.describe_rest(version, class))
            }
            Position::AtRest(version, _, other) => {
                format!("stop where {}", self.describe_rest(!version, other))
            }
        }
    }

    fn rule(&self, position: &Position) -> Ruling<Position> {
        if let Some(difference) = self.joint.difference_at_start() {
            return Ruling::Won(self.attacker, difference);
        }
        let (player, task, moves, excuse) = match *position {
            Position::Even(ref sets) => (
                self.attacker,
                "Choose how it goes on.".into(),
                self.challenges(sets),
                "No step is left to add.".into(),
            ),
            Position::Challenged(ref sets, version, challenge) => {
                let (task, excuse) =
                    (format!("Answer in {}.", !version), format!("{} cannot follow that step.", !version));
                (!self.attacker, task, self.answers(sets, version, challenge), excuse)
            }
            Position::AtRest(version, class, other) => {
                return match is_subset(&self.joint.offers(other), &self.joint.offers(class)) {
                    true => {
                        Ruling::Won(!self.attacker, format!("{} refuses all that {version} does.", !version))
                    }
                    false => {
                        Ruling::Won(self.attacker, format!("{} offers what {version} refuses.", !version))
                    }
                };
            }
        };
        if moves.is_empty() { Ruling::Won(!player, excuse) } else { Ruling::Open { player, task, moves } }
    }

    fn rule_on_cycle(&self, _: &[&Position]) -> (Player, String) {
        (!self.attacker, NO_DIFFERENCE.into())
    }

    fn best(&self, position: &Position, moves: &[Position]) -> usize {
        let planned = if let Position::Even(sets) = position { self.planned(sets) } else { None };
        let is_best = |next: &Position| match &planned {
            Some(planned) => next == planned,
            None => matches!(self.rule(next), Ruling::Won(Player::Program, _)),
        };
        moves.iter().position(is_best).unwrap_or(0)
    }
}
