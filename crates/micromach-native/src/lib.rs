//! Native code for a model: C that the library runs in place of its interpreter.

mod c;

pub use c::export;
