//! The game of the simulations and bisimulations: one player makes a move, and the other matches it.

use super::{Player, Rules, Ruling};
use crate::compare::Version;
use crate::compare::joint::Joint;
use crate::compare::ranks::{RELATED, Ranks};
use crate::graph::{Edge, Label, SILENT, State, sort_set};

pub struct Matching<'a> {
    joint: &'a Joint<'a>,
    ranks: Ranks,
    attacker: Player,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Position {
    /// OLD's and NEW's.
    states: [State; 2],
    /// The version that has just moved, and the label that the other has to match.
    attack: Option<(Version, Label)>,
}

/// Who says what of two versions.
pub fn claims(joint: &Joint<'_>, attacker: Player) -> String {
    let claim = match joint.relation.leaders() {
        [_] => "NEW can match all that OLD does",
        _ => "OLD and NEW behave alike",
    };
    let sides = match attacker {
        Player::User => format!("I say that {claim}, and you deny it."),
        Player::Program => format!("You say that {claim}, and I deny it."),
    };
    if joint.relation.is_weak() {
        sides + " Steps that only wait and change nothing observed are free."
    } else {
        sides
    }
}

/// The versions that the attacker may move in.
pub fn leaders(joint: &Joint<'_>) -> &'static str {
    if joint.relation.leaders().len() == 1 { "OLD" } else { "either version" }
}

pub const NO_DIFFERENCE: &str = "This could go on for ever without showing a difference.";

impl Position {
    fn moved(mut self, version: Version, state: State, attack: Option<(Version, Label)>) -> Self {
        self.states[version as usize] = state;
        Self { attack, ..self }
    }
}

impl<'a> Matching<'a> {
    pub fn new(joint: &'a Joint<'a>, ranks: Ranks, holds: bool) -> Self {
        Self { joint, ranks, attacker: if holds { Player::User } else { Player::Program } }
    }

    fn edges(&self, position: &Position, version: Version) -> Vec<Edge> {
        let (lts, state) = (&self.joint.lts, position.states[version as usize]);
        let mut edges =
            if self.joint.relation.is_weak() { lts.weak_edges(state) } else { lts.edges(state).to_vec() };
        sort_set(&mut edges);
        edges
    }

    fn attacks(&self, position: &Position, version: Version) -> Vec<Position> {
        let staying = Edge { label: SILENT, target: position.states[version as usize] };
        let edges = self.edges(position, version).into_iter();
        let edges = edges.filter(|&edge| edge != staying || !self.joint.relation.is_weak());
        edges.map(|edge| position.moved(version, edge.target, Some((version, edge.label)))).collect()
    }

    /// The rank that the best answer leaves, or the position's own if none is due.
    fn rank(&self, position: &Position) -> Option<u32> {
        let classes =
            Position { states: position.states.map(|state| self.joint.reduced.class(state)), attack: None };
        let Some((version, label)) = position.attack else { return self.ranks.of(classes.states) };
        let mut answers = self.ranks.answers(classes.states[!version as usize], label);
        answers.try_fold(0, |best, answer| {
            Some(best.max(self.ranks.of(classes.moved(!version, answer, None).states)?))
        })
    }
}

impl Rules for Matching<'_> {
    type Position = Position;

    fn introduction(&self) -> String {
        format!(
            "{}\nIn each round {} make a move in {}, and {} must match it in the other, with the same action and values.",
            claims(self.joint, self.attacker),
            self.attacker.pronoun(),
            leaders(self.joint),
            (!self.attacker).pronoun()
        )
    }

    fn start(&self) -> Position {
        Position { states: self.joint.firsts(), attack: None }
    }

    fn describe(&self, position: &Position) -> String {
        let line = |version| {
            format!(
                "{version} is in {}.",
                self.joint.describe_state(version, position.states[version as usize])
            )
        };
        [Version::Old, Version::New].map(line).join("\n")
    }

    fn describe_move(&self, from: &Position, to: &Position) -> String {
        let answer = from.attack.map(|(version, label)| (!version, label));
        let (version, label) = to.attack.or(answer).expect("a move is an attack or answers one");
        let change =
            self.joint.describe_change(version, from.states[version as usize], to.states[version as usize]);
        format!("in {version}, {}, {change}", self.joint.describe_label(label))
    }

    fn rule(&self, position: &Position) -> Ruling<Position> {
        if let Some(difference) = self.joint.difference_at_start() {
            return Ruling::Won(self.attacker, difference);
        }
        let (player, task, moves, excuse) = match position.attack {
            None => {
                let leaders = self.joint.relation.leaders().iter();
                let moves: Vec<_> = leaders.flat_map(|&version| self.attacks(position, version)).collect();
                (
                    self.attacker,
                    "Choose a move for me to match.".into(),
                    moves,
                    "No move is left to match.".into(),
                )
            }
            Some((version, label)) => {
                let answers = self.edges(position, !version).into_iter().filter(|edge| edge.label == label);
                let moves = answers.map(|edge| position.moved(!version, edge.target, None)).collect();
                let excuse = format!("{} cannot match [{}].", !version, self.joint.describe_label(label));
                (!self.attacker, format!("Match that in {}.", !version), moves, excuse)
            }
        };
        if moves.is_empty() { Ruling::Won(!player, excuse) } else { Ruling::Open { player, task, moves } }
    }

    fn rule_on_cycle(&self, _: &[&Position]) -> (Player, String) {
        (!self.attacker, NO_DIFFERENCE.into())
    }

    fn best(&self, position: &Position, moves: &[Position]) -> usize {
        let ranks = moves.iter().map(|next| self.rank(next)).enumerate();
        let best = match position.attack {
            None => ranks.min_by_key(|(_, rank)| rank.unwrap_or(RELATED)),
            Some(_) => ranks.into_iter().find(|&(_, rank)| rank == Some(RELATED)),
        };
        best.map_or(0, |(index, _)| index)
    }
}
