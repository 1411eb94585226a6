//! Diagnostic games. The user argues the opposite of a verdict, a referee offers the legal moves, and
//! the program answers from the checker's evidence.
//!
//! This is the one game loop. A kind of game adds only its [`Rules`].

pub mod formula;
pub mod matching;
pub mod traces;

use std::hash::Hash;
use std::ops::Not;

use crate::graph::Numbering;

/// Who plays a [`Game`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Player {
    /// Argues against the verdict.
    User,
    /// Argues for it.
    Program,
}

impl Not for Player {
    type Output = Self;

    fn not(self) -> Self {
        if self == Self::User { Self::Program } else { Self::User }
    }
}

impl Player {
    /// "you" or "I".
    fn pronoun(self) -> &'static str {
        if self == Self::User { "you" } else { "I" }
    }
}

/// What the referee says of a position.
pub enum Ruling<Position> {
    /// Who has won, and why.
    Won(Player, String),
    /// Whose move it is, what that player is to do, and the moves, of which there is at least one.
    Open { player: Player, task: String, moves: Vec<Position> },
}

/// A kind of game. Only [`Rules::best`] may look at the evidence.
pub trait Rules {
    type Position: Clone + Eq + Hash;

    /// Who says what, and how the game is won.
    fn introduction(&self) -> String;
    fn start(&self) -> Self::Position;
    fn describe(&self, position: &Self::Position) -> String;
    fn describe_move(&self, from: &Self::Position, to: &Self::Position) -> String;
    fn rule(&self, position: &Self::Position) -> Ruling<Self::Position>;
    /// Who wins if play goes round these positions for ever, and why.
    fn rule_on_cycle(&self, cycle: &[&Self::Position]) -> (Player, String);
    /// The index of the program's move.
    fn best(&self, position: &Self::Position, moves: &[Self::Position]) -> usize;
}

/// A game in progress. Either it is the user's move, or the game is over.
pub trait Game {
    /// Who says what, and how the game is won.
    fn introduction(&self) -> String;

    /// The moves since the user's last choice, that one included, a line each.
    fn news(&self) -> Vec<String>;

    /// The position, and then what the user is to do or why the game is over.
    fn situation(&self) -> String;

    /// The winner, once there is one.
    fn winner(&self) -> Option<Player>;

    /// How many moves the user has to choose from.
    fn move_count(&self) -> usize;

    /// One of them, in words.
    fn describe_move(&self, index: usize) -> String;

    /// Makes one of them, and lets the program answer.
    ///
    /// # Panics
    /// If there is no such move.
    fn choose(&mut self, index: usize);

    /// Takes the user's last choice back. False if there was none.
    fn take_back(&mut self) -> bool;
}

struct Session<R: Rules> {
    rules: R,
    /// The positions so far. None comes twice.
    history: Numbering<R::Position>,
    /// The one that did come again, which has ended the game.
    repeated: Option<usize>,
    /// For each move so far, who made it.
    movers: Vec<Player>,
    /// The places in the history at which the user chose.
    choices: Vec<usize>,
    ruling: Ruling<R::Position>,
}

pub fn begin<'a>(rules: impl Rules + 'a) -> Box<dyn Game + 'a> {
    let (start, (repeated, movers, choices)) = (rules.start(), Default::default());
    let (ruling, history) = (rules.rule(&start), Numbering::from_iter([start]));
    let mut session = Session { rules, history, repeated, movers, choices, ruling };
    session.play_on();
    Box::new(session)
}

impl<R: Rules> Session<R> {
    /// The position after so many moves.
    fn position(&self, moves: usize) -> &R::Position {
        &self.history[self.repeated.filter(|_| moves == self.history.len()).unwrap_or(moves)]
    }

    fn current(&self) -> &R::Position {
        self.position(self.movers.len())
    }

    fn moves(&self) -> &[R::Position] {
        match &self.ruling {
            Ruling::Open { moves, .. } => moves,
            Ruling::Won(..) => &[],
        }
    }

    fn make(&mut self, player: Player, index: usize) {
        let (place, is_new) = self.history.insert_full(self.moves()[index].clone());
        self.movers.push(player);
        self.ruling = if is_new {
            self.rules.rule(self.current())
        } else {
            self.repeated = Some(place);
            let (winner, reason) =
                self.rules.rule_on_cycle(&self.history[place..].iter().collect::<Vec<_>>());
            Ruling::Won(winner, format!("We have been here before. {reason}"))
        };
    }

    /// Makes the program's moves, and those of the user that leave no choice.
    fn play_on(&mut self) {
        while let Ruling::Open { player, moves, .. } = &self.ruling {
            match (*player, moves.len()) {
                (player, 1) => self.make(player, 0),
                (Player::Program, _) => self.make(Player::Program, self.rules.best(self.current(), moves)),
                (Player::User, _) => return,
            }
        }
    }
}

impl<R: Rules> Game for Session<R> {
    fn introduction(&self) -> String {
        self.rules.introduction()
    }

    fn news(&self) -> Vec<String> {
        /// So many lines are kept at either end of a long stretch.
        const KEPT: usize = 30;
        let (first, end) = (self.choices.last().copied().unwrap_or(0), self.movers.len());
        let line = |index: usize| {
            let who = match self.movers[index] {
                Player::Program => "I choose",
                Player::User if self.choices.last() == Some(&index) => "You choose",
                Player::User => "Your only move",
            };
            format!("{who}: {}", self.rules.describe_move(self.position(index), self.position(index + 1)))
        };
        if end - first <= 3 * KEPT {
            return (first..end).map(line).collect();
        }
        let gap = format!("… {} more moves, which leave you no choice …", end - first - 2 * KEPT);
        (first..first + KEPT).map(line).chain([gap]).chain((end - KEPT..end).map(line)).collect()
    }

    fn situation(&self) -> String {
        let position = self.rules.describe(self.current());
        match &self.ruling {
            Ruling::Open { task, .. } => format!("{position}\n{task}"),
            Ruling::Won(Player::Program, reason) => format!("{position}\n{reason} I win."),
            Ruling::Won(Player::User, reason) => format!("{position}\n{reason} You win."),
        }
    }

    fn winner(&self) -> Option<Player> {
        if let Ruling::Won(winner, _) = self.ruling { Some(winner) } else { None }
    }

    fn move_count(&self) -> usize {
        self.moves().len()
    }

    fn describe_move(&self, index: usize) -> String {
        self.rules.describe_move(self.current(), &self.moves()[index])
    }

    fn choose(&mut self, index: usize) {
        self.choices.push(self.movers.len());
        self.make(Player::User, index);
        self.play_on();
    }

    fn take_back(&mut self) -> bool {
        let Some(place) = self.choices.pop() else { return false };
        self.history.truncate(place + 1);
        self.movers.truncate(place);
        self.repeated = None;
        self.ruling = self.rules.rule(self.current());
        true
    }
}
