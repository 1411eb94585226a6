//! Saves, hot reload, snapshots and hashes.
//!
//! Loading and reloading are one migration. State is captured by path into a [`portable`] form and
//! laid out as [`places`], where the model's [`moves`] are made. A new state is built from what
//! matches, and the rest goes to its [`parking`]. The old world gives way only once the new one is whole.

mod amount;
mod capture;
mod changes;
mod choices;
mod codec;
mod envelope;
mod format_1;
mod kept;
mod list;
mod matching;
mod migrate;
mod moves;
mod parking;
mod places;
mod portable;
mod report;
mod requests;
mod shells;
pub(crate) mod snapshot;
mod soundness;
mod state_hash;
mod transit;
mod validate;

pub(crate) use capture::capture;
pub use envelope::{checksum, read_number, with_number};
pub(crate) use envelope::{open, seal};
pub(crate) use migrate::Migration;
pub use parking::Parked;
pub(crate) use parking::Parking;
pub use report::{Change, ChangeKind, Report};
pub(crate) use state_hash::state_hash;
