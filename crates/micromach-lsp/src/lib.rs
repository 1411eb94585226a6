//! The language server: `micromach lsp`.
//!
//! What a name means, what is wrong and how to mend it all come from the compiler. This crate keeps the
//! editor's buffers, finds the models that they belong to, and words the answers for the protocol.

mod completion;
mod diagnostics;
mod edits;
mod highlighting;
mod hover;
mod joined;
mod model;
mod navigation;
mod outline;
mod server;
mod session;
mod text;
mod uris;
mod workspace;

pub use session::{Ending, serve};
