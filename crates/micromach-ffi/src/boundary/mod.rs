//! What every call needs: reading and writing the caller's memory, and turning failures into statuses.

mod allocator;
mod failure;
mod float_mode;
mod guard;
mod input;
mod output;
mod text;

pub use allocator::Allocator;
pub(crate) use allocator::Hook;
pub(crate) use failure::Failure;
pub(crate) use guard::{free, making, on_any_world, on_world, status_of};
pub(crate) use input::{Count, array, borrow, briefly, bytes, target, text};
pub(crate) use output::{Array, Buffer, Out, Record};
pub(crate) use text::{Line, Strings};
