//! The state graph of a Micro-Machinations model, and the analyses on it.
//!
//! A state is all that the future depends on. A transition is one step of the runtime's reference
//! step, for one [`Action`] of the player, one order of turns and flows, and one value of each draw.
//!
//! - [`Explorer`] gives the [`Successor`]s of one world.
//! - [`StateGraph`] holds every state that can be reached, with labelled [`Edge`]s.
//! - [`verify`] and [`find_exploit`] search it, and [`replay`] checks a play against it.
//! - A [`Trace`] is a play, to show as a story, as MMT or as a script for `micromach run`.
//!
//! ```
//! use micromach::{Options, Program, Source, World};
//! use micromach_explore::{Search, StateGraph};
//!
//! let model = "pool gold at 5   user all drain buy   gold -2-> buy   end broke : gold < 2 \"\"";
//! let program = Program::compile(&[Source::new("shop.mm", model)])?;
//! let graph = StateGraph::build(&World::new(&program, Options::default())?, &Search::default(), &[])?;
//! assert_eq!(graph.len(), 3);
//!
//! let broke = graph.states().find(|&state| graph.is_final(state)).unwrap();
//! let trace = graph.trace(&graph.path_to(broke))?;
//! assert_eq!(trace.script().to_string(), "1 activate buy\n2 activate buy\n");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod action;
mod amount;
mod clock;
mod exploit;
mod explorer;
mod graph;
mod interner;
mod limits;
mod pack;
mod piece;
mod reads;
mod replay;
mod search;
mod situation;
mod step;
#[cfg(test)]
mod testing;
mod trace;
mod verify;

pub use action::{Action, Actions, Given, Label, Member, Rules, family};
pub use amount::{Amount, Held};
pub use clock::Clock;
pub use exploit::{ENOUGH_ROUNDS, Exploit, Quarry, Until, find_exploit};
pub use explorer::{Explorer, StateKey, Successor};
pub use graph::region::Region;
pub use graph::{Edge, LabelId, StateGraph, StateId};
pub use limits::{Growth, Limit, Limits, Undecided};
pub use replay::{Place, ReplayError, replay, replay_with_states};
pub use search::{Progress, Search};
pub use step::Luck;
pub use trace::{Breach, Deed, Effect, Feat, Fired, Move, Recorder, Trace, Transition};
pub use verify::{Finding, FindingKind, Verdict, Violation, Wanted, verify};
