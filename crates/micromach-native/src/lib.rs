//! Native code for a model: C that the library runs in place of its interpreter.

mod c;
mod cache;
mod compiler;
mod error;
mod library;

pub use c::export;
pub use cache::Cache;
pub use compiler::Compiler;
pub use error::Error;
pub use library::Library;
