//! Saves, hot reload, rollback and the hashes.

mod actions;
mod choices;
mod conformance;
mod damage;
mod families;
mod format;
mod handles;
mod hashes;
mod kinds;
mod migration;
mod moves;
mod parking;
mod patches;
mod properties;
mod reals;
mod released;
mod rollback;
mod support;
mod tower_mods;
mod tuning;
