//! Saves, hot reload, rollback and the hashes.

mod conformance;
mod damage;
mod format;
mod handles;
mod hashes;
mod migration;
mod properties;
mod released;
mod rollback;
mod support;
mod tower_mods;
