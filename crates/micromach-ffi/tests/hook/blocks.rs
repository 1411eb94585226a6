//! What Rust asks of an allocator, made out of the hook's two callbacks.

use std::alloc::{GlobalAlloc, Layout};
use std::ptr::null_mut;
use std::slice;

use micromach_ffi::*;

use crate::hook::{ALL, allocate, held, refusing, release};

#[test]
fn a_block_keeps_its_alignment_and_its_bytes_as_it_grows_and_shrinks() {
    let before = held();
    for alignment in (0..13).map(|power| 1 << power) {
        let layout = |size| Layout::from_size_align(size, alignment).unwrap();
        // SAFETY: each block is used within its size, and given back with its layout.
        unsafe {
            let (mut block, mut size) = (Allocator.alloc_zeroed(layout(7)), 7);
            assert_eq!(slice::from_raw_parts(block, size), [0; 7]);
            block.copy_from(c"bytes".as_ptr().cast(), 5);
            for next in [9, 100_000, 5] {
                assert_eq!(refusing(ALL, || Allocator.realloc(block, layout(size), next)), (null_mut(), 1));
                (block, size) = (Allocator.realloc(block, layout(size), next), next);
                assert!(block.addr().is_multiple_of(alignment));
                assert_eq!((slice::from_raw_parts(block, 5), held() - before), (&b"bytes"[..], size as i64));
            }
            Allocator.dealloc(block, layout(size));
            assert_eq!(refusing(ALL, || Allocator.alloc_zeroed(layout(7))), (null_mut(), 1));
        }
    }
    assert_eq!(held(), before);
}

#[test]
fn a_second_hook_is_refused_and_the_first_stays() {
    extern "C" fn never(_: *mut std::ffi::c_void, _: u64, _: u64) -> *mut std::ffi::c_void {
        null_mut()
    }
    // SAFETY: the callbacks keep the header's rules.
    let set =
        |allocate: mm_allocate_callback| unsafe { mm_set_allocator(allocate, Some(release), null_mut()) };
    assert_eq!([set(Some(allocate)), set(Some(never))], [MM_ERROR_ALLOCATOR_IN_USE; 2]);
    let before = held();
    let _block = std::hint::black_box(vec![0u8; 10]);
    assert_eq!(held(), before + 10);
}
