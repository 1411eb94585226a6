//! Programs
//!
//! The library reads no files, so a file that a model uses, or a table, is passed among the sources. If one is not
//! there, compiling fails, and a diagnostic's `missing_source` gives the name to pass it under.

use std::ffi::{c_char, c_void};
use std::sync::{Arc, Mutex, OnceLock};

use micromach::tooling::memory::finish_compiling;
use micromach::{Program, Source};

use super::inspect::Listing;
use super::lists::Lists;
use super::*;
use crate::boundary::{Failure, Hook, Out, array, borrow, bytes, free, making, text};

/// A compiled model. It never changes, and may serve many worlds. Free it with `mm_program_free`.
pub struct mm_program {
    pub(crate) core: Program,
    /// Made when an inspector first asks.
    pub(super) listing: OnceLock<Listing>,
    pub(super) lists: Mutex<Lists>,
}

/// One file of a model. This struct will not grow.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct mm_source {
    /// What diagnostics call it, with `/` between folders. One that ends in `.csv` or `.tsv` is a table.
    pub name: *const c_char,
    /// Its contents: UTF-8, or UTF-16 with a byte order mark.
    pub bytes: *const c_void,
    /// The length of `name`, or `MM_NUL_TERMINATED`.
    pub name_length: u64,
    /// How many `bytes` there are.
    pub size: u64,
}

impl mm_program {
    /// A further owner of the caller's program. Programs cross the boundary as `Arc`s.
    pub(super) unsafe fn share(program: *const Self) -> Result<Arc<Self>, Failure<'static>> {
        borrow(program, "program")?;
        Arc::increment_strong_count(program);
        Ok(Arc::from_raw(program))
    }
}

/// Compiles sources, read in order as one text. `report` is optional, and is written on failure too: it
/// has the errors and warnings.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mm_program_compile(
    sources: *const mm_source,
    count: u32,
    program: *mut *mut mm_program,
    report: *mut *mut mm_report,
) -> mm_status {
    making(Out::optional(report), || {
        let program = Out::required(program, "program")?;
        hand_over(Program::compile(&read(sources, count)?).map_err(Failure::Compile)?, &program)
    })
}

/// Compiles a new program: `program`'s model followed by a further section, as if after `modify`. `report`
/// is as for `mm_program_compile`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mm_program_amend(
    program: *const mm_program,
    sources: *const mm_source,
    count: u32,
    amended: *mut *mut mm_program,
    report: *mut *mut mm_report,
) -> mm_status {
    making(Out::optional(report), || {
        let amended = Out::required(amended, "amended")?;
        hand_over(
            borrow(program, "program")?.core.amend(&read(sources, count)?).map_err(Failure::Compile)?,
            &amended,
        )
    })
}

/// Equal for two programs that run alike, on every platform; 0 for a null program. Peers in lockstep compare
/// it. Never allocates.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mm_program_fingerprint(program: *const mm_program) -> u64 {
    program.as_ref().map_or(0, |program| program.core.fingerprint())
}

/// Gives a further owner of a program, such as one that a world has lent; null for a null program. Free it as
/// well.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mm_program_share(program: *const mm_program) -> *mut mm_program {
    mm_program::share(program).map_or(std::ptr::null_mut(), |shared| Arc::into_raw(shared).cast_mut())
}

/// Gives up a program, which may be null. Worlds that run it go on.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mm_program_free(program: *mut mm_program) {
    free(program, |program| Arc::from_raw(program));
}

unsafe fn read<'a>(sources: *const mm_source, count: u32) -> Result<Vec<Source<'a>>, Failure<'static>> {
    let read_one = |source: mm_source| {
        let name = text(source.name, source.name_length, ["sources[].name", "sources[].name_length"])?;
        Ok(Source::new(name, bytes(source.bytes, source.size, ["sources[].bytes", "sources[].size"])?))
    };
    array(sources, count, "sources")?.map(read_one).collect()
}

pub(super) fn hand_over(core: Program, out: &Out<*mut mm_program>) -> Result<mm_report, Failure<'static>> {
    // A hook may refuse at any time, and only calls that compile may abort for that.
    if Hook::is_set() {
        finish_compiling(&core);
    }
    let report = mm_report::of_diagnostics(core.warnings())?;
    let program = mm_program { core, listing: OnceLock::new(), lists: Mutex::default() };
    // Where a mutex is made of pthreads, as on Apple's systems, its first lock allocates.
    drop(program.lists.lock());
    out.put(Arc::into_raw(Arc::new(program)).cast_mut())?;
    Ok(report)
}
