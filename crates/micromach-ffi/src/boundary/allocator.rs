//! Where the C library's memory comes from: the game's hook, or else the system.

use std::alloc::{GlobalAlloc, Layout, System};
use std::ffi::c_void;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU8, Ordering};

use super::Failure;

/// The first allocation or the first hook decides for good, as memory must go back to where it came from.
/// It is not a `OnceLock`, since waiting for one allocates on some platforms.
static SOURCE: AtomicU8 = AtomicU8::new(UNDECIDED);
const UNDECIDED: u8 = 0;
const SYSTEM: u8 = 1;
const HOOKED: u8 = 2;

static HOOK: OnceLock<Hook> = OnceLock::new();

pub(crate) struct Hook {
    pub allocate: unsafe extern "C" fn(*mut c_void, u64, u64) -> *mut c_void,
    pub release: unsafe extern "C" fn(*mut c_void, *mut c_void, u64, u64),
    pub context: *mut c_void,
}

// SAFETY: the header says that the callbacks get the context on any thread.
unsafe impl Send for Hook {}
// SAFETY: as for `Send`.
unsafe impl Sync for Hook {}

impl Hook {
    pub(crate) fn install(self) -> Result<(), Failure<'static>> {
        if HOOK.set(self).is_ok() && decide(HOOKED) == HOOKED { Ok(()) } else { Err(Failure::AllocatorInUse) }
    }

    pub(crate) fn is_set() -> bool {
        SOURCE.load(Ordering::Acquire) == HOOKED
    }

    #[inline]
    fn in_use() -> Option<&'static Self> {
        let source = match SOURCE.load(Ordering::Acquire) {
            UNDECIDED => decide(SYSTEM),
            source => source,
        };
        if source == HOOKED { HOOK.get() } else { None }
    }

    fn take(&self, size: usize, alignment: usize) -> *mut u8 {
        // SAFETY: whoever set the hook vouched for it, and Rust never asks for 0 bytes.
        unsafe { (self.allocate)(self.context, size as u64, alignment as u64) }.cast()
    }
}

/// Gives the source that holds from now on, which is `wanted` unless another came first.
#[cold]
fn decide(wanted: u8) -> u8 {
    SOURCE.compare_exchange(UNDECIDED, wanted, Ordering::AcqRel, Ordering::Acquire).err().unwrap_or(wanted)
}

/// The allocator that [`mm_set_allocator`](crate::mm_set_allocator) steers. The C libraries make it their
/// `#[global_allocator]`; in a program that does not, the hook is never called.
pub struct Allocator;

// SAFETY: every block comes from one source, which never changes, and goes back with its own layout.
unsafe impl GlobalAlloc for Allocator {
    #[inline]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        match Hook::in_use() {
            Some(hook) => hook.take(layout.size(), layout.align()),
            // SAFETY: the contract is the same.
            None => unsafe { System.alloc(layout) },
        }
    }

    #[inline]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the contract is the same.
        let Some(hook) = Hook::in_use() else { return unsafe { System.alloc_zeroed(layout) } };
        let memory = hook.take(layout.size(), layout.align());
        if !memory.is_null() {
            // SAFETY: the hook has given so many bytes.
            unsafe { memory.write_bytes(0, layout.size()) };
        }
        memory
    }

    #[inline]
    unsafe fn realloc(&self, old: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: the contract is the same.
        let Some(hook) = Hook::in_use() else { return unsafe { System.realloc(old, layout, size) } };
        let new = hook.take(size, layout.align());
        if !new.is_null() {
            // SAFETY: the two blocks are apart, both have the bytes that are copied, and the old one is ours.
            unsafe {
                new.copy_from_nonoverlapping(old, layout.size().min(size));
                self.dealloc(old, layout);
            }
        }
        new
    }

    #[inline]
    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        let (size, alignment) = (layout.size() as u64, layout.align() as u64);
        match Hook::in_use() {
            // SAFETY: the block came from the hook, with this layout.
            Some(hook) => unsafe { (hook.release)(hook.context, memory.cast(), size, alignment) },
            // SAFETY: the contract is the same.
            None => unsafe { System.dealloc(memory, layout) },
        }
    }
}
