//! Random models, random players and state comparison for micromach's tests.
//!
//! All of it is seeded: a failure names its seed, and the same seed gives the same case again.

mod case;
mod compare;
mod model;
mod player;
mod shape;

pub use case::{Case, compile, for_each_seed, seeds};
pub use compare::{assert_same_state, first_difference};
pub use model::model;
pub use player::{Action, Player};
pub use shape::{Features, Shape};
