//! The server, driven through the protocol as an editor would drive it.

mod client;
mod completion;
mod diagnostics;
mod edits;
mod highlighting;
mod navigation;
mod session;
