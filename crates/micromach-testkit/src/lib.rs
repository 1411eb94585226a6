//! Random models, random players and state comparison for micromach's tests.
//!
//! All of it is seeded: a failure names its seed, and the same seed gives the same case again.

mod case;
mod compare;
mod conformance;
mod model;
mod player;
mod shape;

pub use case::{Case, compile, compile_with, for_each_seed, metered, pools, seeds};
pub use compare::{assert_same_state, first_difference};
pub use conformance::Driver;
pub use model::model;
pub use player::{Action, Arguments, Player};
pub use shape::{Features, Shape};
