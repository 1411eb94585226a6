//! What the targets in `fuzz/` check. Each function takes any bytes, and panics if it finds a fault.

mod actions;
mod c_calls;
mod compile;
mod engine;
mod exercise;
mod load;
mod tables;

pub use actions::actions;
pub use c_calls::c_calls;
pub use compile::compile;
pub use engine::engine;
pub use load::load;
pub use tables::tables;

/// Small enough that no model can make a step slow.
const MEMORY_BUDGET: u64 = 8 << 10;
