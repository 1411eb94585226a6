//! Plays a model many times and sums up what happened. This is the inside of `micromach balance`.
//!
//! `micromach run` takes its [`Setup`], [`Player`] and [`Script`] from here too, so that it replays
//! any one of those runs exactly.

mod amount;
mod assertions;
mod call;
mod currency;
mod error;
mod histogram;
mod literal;
mod milestone;
mod moments;
mod names;
mod persona;
mod player;
mod playing;
mod range;
mod reading;
mod script;
mod setup;
mod statistics;
mod strides;
mod study;
mod sweep;
mod tally;
mod tuning;

pub use amount::Amount;
pub use assertions::{Violation, violations};
pub use call::Call;
pub use currency::{Account, Entry, with_currencies};
pub use error::{Error, Halt};
pub use literal::whole_number;
pub use milestone::Milestone;
pub use names::{find as find_node, names_instance, numbered_path};
pub use persona::Persona;
pub use player::{Hands, Player, Press};
pub use playing::Playing;
pub use range::Range;
pub use reading::Reading;
pub use script::{Action, Cue, Script, Verb};
pub use setup::{Gauge, Setup};
pub use statistics::{PERCENTS, Share, Summary};
pub use strides::Strides;
pub use study::{Scenario, Study};
pub use sweep::Sweep;
pub use tally::{Outcome, Results, Run, Series};
pub use tuning::Tuning;
