//! Questions about a Micro-Machinations model, answered on its state graph.
//!
//! - A [`Query`] decides a formula of the mu-calculus, CTL or LTL.
//! - An [`Observation`] gives a model's [`Behaviour`], to draw as a [`View`] or to put in a [`Comparison`].
//! - A verdict comes with a [`Game`] in which a user who doubts it is shown wrong.
//!
//! ```
//! use micromach::{Program, Source};
//! use micromach_explore::Search;
//! use micromach_logic::Query;
//!
//! let model = "pool gold at 5   user all drain buy   gold -2-> buy";
//! let program = Program::compile(&[Source::new("shop.mm", model)])?;
//! let answer = Query::formula(&program, "AG EF <buy> true")?.answer(&Search::default())?;
//! assert!(!answer.holds);
//! assert_eq!(answer.play.unwrap().trace.script().to_string(), "1 activate buy\n2 activate buy\n");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod behaviour;
mod compare;
mod formula;
mod game;
mod graph;
mod query;
mod space;
mod view;

pub use behaviour::{Behaviour, Observation};
pub use compare::{Comparison, Difference, Relation, Version};
pub use formula::Mistakes;
pub use game::{Game, Player};
pub use query::{Answer, Explored, Query};
pub use space::Play;
pub use view::{Change, Stage, View};
