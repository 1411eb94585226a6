//! A hook that keeps count and can refuse, for each thread by itself.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::ffi::c_void;
use std::ops::Range;
use std::ptr::null_mut;
use std::sync::Once;

use micromach_ffi::{Allocator, mm_set_allocator};

thread_local! {
    static HELD: Cell<i64> = const { Cell::new(0) };
    static ASKED: Cell<u64> = const { Cell::new(0) };
    static REFUSED: Cell<[u64; 2]> = const { Cell::new([0, 0]) };
}

pub const NONE: Range<u64> = 0..0;
pub const ALL: Range<u64> = 0..u64::MAX;

/// The C library's allocator. The test harness allocates before any test runs, so its first request sets the hook.
struct Hooked;

#[global_allocator]
static ALLOCATOR: Hooked = Hooked;

fn hooked() -> Allocator {
    static SET: Once = Once::new();
    // SAFETY: the callbacks keep the header's rules.
    SET.call_once(|| _ = unsafe { mm_set_allocator(Some(allocate), Some(release), null_mut()) });
    Allocator
}

// SAFETY: it hands on every request as it is.
unsafe impl GlobalAlloc for Hooked {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        hooked().alloc(layout)
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        hooked().alloc_zeroed(layout)
    }

    unsafe fn realloc(&self, old: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        Allocator.realloc(old, layout, size)
    }

    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        Allocator.dealloc(memory, layout);
    }
}

pub unsafe extern "C" fn allocate(_: *mut c_void, size: u64, alignment: u64) -> *mut c_void {
    let [first, end] = REFUSED.get();
    let nth = ASKED.replace(ASKED.get() + 1);
    if first <= nth && nth < end {
        return null_mut();
    }
    HELD.set(HELD.get() + size as i64);
    let memory = System.alloc(Layout::from_size_align_unchecked(size as usize, alignment as usize));
    if !memory.is_null() {
        // A game's allocator gives used memory.
        memory.write_bytes(0xdb, size as usize);
    }
    memory.cast()
}

pub unsafe extern "C" fn release(_: *mut c_void, memory: *mut c_void, size: u64, alignment: u64) {
    HELD.set(HELD.get() - size as i64);
    // Whatever still points here now reads nonsense.
    memory.write_bytes(0xdd, size as usize);
    System.dealloc(memory.cast(), Layout::from_size_align_unchecked(size as usize, alignment as usize));
}

/// The bytes that this thread has taken and not given back.
pub fn held() -> i64 {
    HELD.get()
}

/// Refuses some of a call's requests, counted from 0. Gives its result, and how many requests it made.
pub fn refusing<T>(requests: Range<u64>, call: impl FnOnce() -> T) -> (T, u64) {
    ASKED.set(0);
    REFUSED.set([requests.start, requests.end]);
    let result = call();
    REFUSED.set([0, 0]);
    (result, ASKED.get())
}
