//! Finds how a goal can be reached: by the shortest series of actions, or by a strategy that wins
//! whatever an opponent and luck do. This is the inside of `micromach solve`.
//!
//! ```
//! use micromach::{Options, Program, Source, World};
//! use micromach_explore::Search;
//! use micromach_solve::{Game, Verdict};
//!
//! let model = "pool n at 1   user source inc   user source double   inc --> n   double -n-> n";
//! let program = Program::compile(&[Source::new("count.mm", model)])?;
//! let game = Game::new(&program, "n == 7", None)?;
//! let start = World::new(game.program(), Options::default())?;
//! let Verdict::Series(series) = game.solve(&start, &Search::default(), None).verdict else { panic!() };
//! assert_eq!((series.trace.steps(), series.needs_luck), (4, false));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod arena;
mod attractor;
mod game;
mod minimax;
mod reply;
mod series;
mod strategy;

pub use game::{Answer, Game, Verdict};
pub use minimax::{Advice, Valued};
pub use reply::Reply;
pub use series::Series;
pub use strategy::{Position, Strategy};
