//! Saves, hot reload, rollback and the hashes.

mod conformance;
mod damage;
mod format;
mod handles;
mod hashes;
mod kinds;
mod migration;
mod moves;
mod parking;
mod patches;
mod properties;
mod released;
mod rollback;
mod support;
mod tower_mods;
mod tuning;
