//! Finds the numbers with which a model meets a designer's goals. This is the inside of `micromach tune`.
//!
//! A [`Task`] has the [`Variable`]s and the [`Goal`]s. Its search plays every candidate on the same seeds, and the
//! best is then measured on others. The [`Outcome`] says what was found and why a goal is missed, and [`Files`]
//! puts the values into the model's text.

mod answer;
mod bench;
mod error;
mod goal;
mod host;
mod measure;
mod native;
mod outcome;
mod reader;
mod scale;
mod search;
mod shortfall;
mod space;
mod statistic;
mod task;
mod trials;
mod variable;
mod writing;

pub use error::{Cause, Error};
pub use goal::{Goal, percentage};
pub use host::{Host, Progress, Seat, Stage};
pub use measure::Measure;
pub use outcome::{Finding, Flaw, Found, Outcome, Verdict};
pub use task::Task;
pub use variable::Variable;
pub use writing::Files;
