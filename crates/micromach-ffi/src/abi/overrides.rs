//! Overrides
//!
//! Other numbers for a model's constant `let`s and table cells, as a server sends them for a test or an event.

use std::ffi::c_char;

use micromach::Override;

use super::program::hand_over;
use super::*;
use crate::boundary::{Failure, Out, array, borrow, making, text};

/// A number for one place in a model. This struct will not grow.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct mm_override {
    /// Such as `rate`, `price.iron`, `items.sword.price` or `levels[3].xp`.
    pub path: *const c_char,
    /// As a model writes it, such as `12`, `-0.5` or `1e400`.
    pub number: *const c_char,
    /// The length of `path`, or `MM_NUL_TERMINATED`.
    pub path_length: u64,
    /// The length of `number`, or `MM_NUL_TERMINATED`.
    pub number_length: u64,
}

/// Compiles a new program with other numbers, and a fingerprint of its own. Of two for one place, the later
/// counts. `report` is optional, and after `MM_ERROR_BAD_OVERRIDE` its text names the path and the cause.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mm_program_with_overrides(
    program: *const mm_program,
    overrides: *const mm_override,
    count: u32,
    changed: *mut *mut mm_program,
    report: *mut *mut mm_report,
) -> mm_status {
    making(Out::optional(report), || {
        let (program, changed) = (borrow(program, "program")?, Out::required(changed, "changed")?);
        let read = |it: mm_override| {
            Ok(Override {
                path: text(it.path, it.path_length, ["overrides[].path", "overrides[].path_length"])?,
                number: text(
                    it.number,
                    it.number_length,
                    ["overrides[].number", "overrides[].number_length"],
                )?,
            })
        };
        let overrides =
            array(overrides, count, "overrides")?.map(read).collect::<Result<Vec<_>, Failure>>()?;
        hand_over(
            program.core.with_overrides(&overrides).map_err(|it| Failure::Override(it.into()))?,
            &changed,
        )
    })
}
