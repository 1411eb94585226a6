//! An allocator that counts, and can refuse, for one thread at a time.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

thread_local! {
    static CALLS: Cell<u64> = const { Cell::new(0) };
    static LARGEST: Cell<usize> = const { Cell::new(usize::MAX) };
}

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

// SAFETY: it hands every request to the system, or refuses it. `realloc` comes through these two.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        CALLS.set(CALLS.get() + 1);
        if layout.size() > LARGEST.get() { std::ptr::null_mut() } else { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        CALLS.set(CALLS.get() + 1);
        System.dealloc(pointer, layout);
    }
}

/// The result, and how often memory was taken or given back for it.
pub fn counting<T>(call: impl FnOnce() -> T) -> (T, u64) {
    let before = CALLS.get();
    (call(), CALLS.get() - before)
}

pub fn refusing_over<T>(bytes: usize, call: impl FnOnce() -> T) -> T {
    LARGEST.set(bytes);
    let result = call();
    LARGEST.set(usize::MAX);
    result
}
