//! Another Rust static library, with its own copy of the standard library.

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

static ALLOCATIONS: AtomicU64 = AtomicU64::new(0);

#[cfg_attr(own_allocator, global_allocator)]
pub static ALLOCATOR: Counting = Counting;

pub struct Counting;

// SAFETY: The system's allocator does all the work.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.fetch_add(1, Relaxed);
        // SAFETY: The caller promises the same.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        // SAFETY: The caller promises the same.
        unsafe { System.dealloc(memory, layout) }
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn neighbour_allocations() -> u64 {
    ALLOCATIONS.load(Relaxed)
}

/// It allocates and catches a panic, and gives whether its own allocator and unwinding served.
#[unsafe(no_mangle)]
pub extern "C" fn neighbour_works() -> i32 {
    let text = format!("{} arguments", std::env::args().count());
    let is_caught = std::panic::catch_unwind(|| std::panic::resume_unwind(Box::new(text))).is_err();
    (is_caught && (neighbour_allocations() > 0) == cfg!(own_allocator)).into()
}
