//! What the command and the Python package share: reading a model's files, and `balance`, `tune` and `verify`
//! from their options to their JSON.
//!
//! Nothing here prints. A message that names an option does so in its caller's [`words::Wording`].

pub mod balance;
pub mod coverage;
pub mod files;
pub mod players;
pub mod tune;
pub mod verify;
pub mod words;
