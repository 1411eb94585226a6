//! Reading one member of 10,000 instances through the C ABI, beside a `memcpy` of as many bytes.
//!
//! `cargo bench -p micromach-ffi`

#![allow(unsafe_code, reason = "it calls the C ABI")]

use std::hint::black_box;
use std::ptr::{null, null_mut};
use std::time::{Duration, Instant};

use micromach_ffi::{
    mm_program_compile, mm_program_free, mm_source, mm_world_free, mm_world_get_all, mm_world_new,
};

const MODEL: &str = "pool people of Person at 10000  Person() { pool coins at 5 }";
const PEOPLE: usize = 10_000;
const CALLS: u32 = 100;
const ROUNDS: usize = 1_000;

fn main() {
    let source = mm_source {
        name: c"crowd.mm".as_ptr(),
        bytes: MODEL.as_ptr().cast(),
        name_length: 8,
        size: MODEL.len() as u64,
    };
    let (mut program, mut world, mut count) = (null_mut(), null_mut(), 0);
    let (column, mut values) = (vec![5i64; PEOPLE], vec![0i64; PEOPLE]);
    let coins = micromach::Node::from_path("people.coins").to_bits();
    let (mut ours, mut theirs) = (Duration::MAX, Duration::MAX);
    // SAFETY: every pointer is to a local or a live owner, and `values` has room for `PEOPLE`.
    unsafe {
        mm_program_compile(&source, 1, &mut program, null_mut());
        mm_world_new(program, null(), &mut world, null_mut());
        for _ in 0..ROUNDS {
            theirs = theirs.min(timed(|| black_box(&mut values).copy_from_slice(black_box(&column))));
            values.fill(0);
            ours = ours.min(timed(|| {
                _ = mm_world_get_all(world, coins, values.as_mut_ptr(), PEOPLE as u32, 8, &mut count)
            }));
            assert_eq!((count as usize, &values), (PEOPLE, &column));
        }
        mm_world_free(world);
        mm_program_free(program);
    }
    println!(
        "mm_world_get_all {ours:?}, memcpy {theirs:?}: {:.2} times memcpy",
        ours.div_duration_f64(theirs)
    );
}

fn timed(mut call: impl FnMut()) -> Duration {
    let start = Instant::now();
    (0..CALLS).for_each(|_| call());
    start.elapsed() / CALLS
}
