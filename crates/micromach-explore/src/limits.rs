//! Where a search gives up, and what it then says.

use std::fmt;

use crate::{Amount, StateGraph};

/// How far a search may go. Reaching a limit leaves the question undecided.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    /// How many states it may store.
    pub states: u64,
    /// How many transitions it may go from the first state.
    pub steps: u64,
    /// How many bytes its states and edges may take.
    pub memory: u64,
    /// How many ways to go on it may try in one state.
    pub branching: u64,
    /// How many it may try in all. One with many instances counts for more.
    pub work: u64,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            states: 20_000_000,
            steps: 1_000_000,
            memory: 2 << 30,
            branching: 2_000_000,
            work: 500_000_000,
        }
    }
}

/// One of the [`Limits`], which has been reached.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "each is the field of that name")]
pub enum Limit {
    States,
    Steps,
    Memory,
    Branching,
    Work,
    /// Not a field: of the loops through the same states, the hunt for an exploit tries only the shortest.
    Loops,
    /// Not a field: the answer may rest on a refused action that draws anew, as none does in a game.
    Draws,
}

impl Limit {
    /// The name of its field, and of its flag after `--max-`.
    pub fn name(self) -> &'static str {
        match self {
            Self::States => "states",
            Self::Steps => "steps",
            Self::Memory => "memory",
            Self::Branching => "branching",
            Self::Work => "work",
            Self::Loops => "loops",
            Self::Draws => "draws",
        }
    }

    fn write(self, out: &mut fmt::Formatter<'_>, option: &dyn Fn(&str) -> String) -> fmt::Result {
        match self {
            Self::Branching => out.write_str("one state has too many ways to go on")?,
            Self::Loops => {
                return write!(
                    out,
                    "every loop that was tried runs dry, but a mix of them pays for longer; \
                     `{}` the actions whose rewards are meant to run out",
                    option("ignore")
                );
            }
            Self::Draws => {
                return out
                    .write_str("a refused action draws the same again in a game, but anew in the search");
            }
            _ => write!(out, "the limit on {} was reached", self.name())?,
        }
        write!(out, " ({})", option(&format!("max-{}", self.name())))
    }
}

fn flag(option: &str) -> String {
    format!("--{option}")
}

impl fmt::Display for Limit {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write(out, &flag)
    }
}

impl std::error::Error for Limit {}

/// Stepping a world fails only for want of memory.
impl From<micromach::Error> for Limit {
    fn from(_: micromach::Error) -> Self {
        Self::Memory
    }
}

/// A pool, gate or delay that was still growing when a search was cut short.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Growth {
    /// Its path.
    pub path: String,
    /// The greatest amount that it was seen to have.
    pub reached: Amount,
    /// Whether it has a `max`, which it had not reached.
    pub has_max: bool,
}

/// Why a search was cut short, and how far it got.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Undecided {
    /// The limit that it reached.
    pub limit: Limit,
    /// How many states it stored.
    pub states: u64,
    /// Every state within so many transitions of the first is among them.
    pub steps: u64,
    /// What kept growing, the greatest first.
    pub growing: Vec<Growth>,
    /// Whether `now` was kept whole, so that no state could come again after a step.
    pub counts_steps: bool,
    /// The action that had more arguments to try than the limit on branching allows, and how many.
    pub too_many_arguments: Option<(String, u128)>,
    /// With [`Limit::Draws`], the action that was refused after a draw.
    pub refused_after_draw: Option<Box<str>>,
}

impl Undecided {
    /// That of an answer that may not be a game's, if the graph has an action that is refused after a draw.
    pub fn of_draws(graph: &StateGraph) -> Option<Self> {
        let action = graph.refused_after_draw()?;
        let steps = graph.path_to(graph.states().next_back()?).len() as u64;
        Some(Self::by_draws_of(action, graph.len() as u64, steps))
    }

    pub(crate) fn by_draws_of(action: String, states: u64, steps: u64) -> Self {
        Self { states, steps, refused_after_draw: Some(action.into()), ..Limit::Draws.into() }
    }
}

impl From<Limit> for Undecided {
    fn from(limit: Limit) -> Self {
        Self {
            limit,
            states: 0,
            steps: 0,
            growing: Vec::new(),
            counts_steps: false,
            too_many_arguments: None,
            refused_after_draw: None,
        }
    }
}

impl fmt::Display for Undecided {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write(out, &flag)
    }
}

impl Undecided {
    /// As it is displayed, with what `option` makes of a name such as `max-states` in place of the command's flag.
    pub fn in_words(&self, option: &dyn Fn(&str) -> String) -> String {
        fmt::from_fn(|out| self.write(out, option)).to_string()
    }

    fn write(&self, out: &mut fmt::Formatter<'_>, option: &dyn Fn(&str) -> String) -> fmt::Result {
        const MOST_NAMED: usize = 8;
        out.write_str("undecided: ")?;
        self.limit.write(out, option)?;
        if let Some(action) = &self.refused_after_draw {
            return write!(
                out,
                "\n`{action}` can be refused after it has drawn; \
                 put what can refuse it before the draw, or use `any` or `try` so that it succeeds"
            );
        }
        if self.states > 0 {
            write!(out, " after {} and {}", counted(self.states, "state"), counted(self.steps, "step"))?;
        }
        if let Some((action, count)) = &self.too_many_arguments {
            return write!(
                out,
                "\n`{action}` can be fired with {count} sets of arguments; narrow its parameters"
            );
        }
        if self.counts_steps {
            out.write_str(
                "\nkept growing: `now`; read it only under `mod` or beside a constant, or add an `end`",
            )?;
        }
        for (index, Growth { path, reached, .. }) in self.growing.iter().take(MOST_NAMED).enumerate() {
            write!(out, "{}`{path}` (to {reached})", if index == 0 { "\nkept growing: " } else { ", " })?;
        }
        if self.growing.len() > MOST_NAMED {
            write!(out, " and {} more", self.growing.len() - MOST_NAMED)?;
        }
        let unbounded = Vec::from_iter(self.growing.iter().filter(|it| !it.has_max));
        match unbounded.len() {
            _ if self.growing.is_empty() => Ok(()),
            0 => out.write_str("; a lower `max` would shorten the search"),
            count if count == self.growing.len() => out.write_str("; a `max` would bound the search"),
            _ => {
                let paths = unbounded.iter().take(MOST_NAMED).map(|it| format!("`{}`", it.path));
                write!(out, "; a `max` for {} would bound the search", Vec::from_iter(paths).join(", "))
            }
        }
    }
}

impl std::error::Error for Undecided {}

/// "1 step", "2 steps".
pub(crate) fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
