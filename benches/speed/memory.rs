//! Memory, as the bytes that are asked of the allocator.

use micromach::Policy;
use peak_alloc::PeakAlloc;

use crate::{MILLION, compile, scenes, world};

#[global_allocator]
static HEAP: PeakAlloc = PeakAlloc;

/// `sizeof(Villager)` in `crowd.c`.
const STRUCT_BYTES: f64 = 32.0;

pub fn print() {
    println!("\n{:36}{:>14}{:>16}{:>10}", "", "bytes", "baseline, bytes", "ratio");
    let row = |name: &str, ours: f64, theirs: f64, baseline: &str| {
        println!("{name:36}{ours:14.1}{theirs:16.1}{:10.4} times {baseline}", ours / theirs)
    };
    for (name, policy) in crate::POLICIES {
        row(
            &format!("an instance, {name}"),
            peak(&scenes::crowd_of(MILLION), policy) / MILLION as f64,
            STRUCT_BYTES,
            "crowd.c",
        );
    }
    let per_node = |count| peak(&scenes::nodes(count), Policy::Fair) / f64::from(count);
    row("compiling 100,000 nodes, per node", per_node(100_000), per_node(10_000), "10,000 nodes");
}

/// The most that compiling a model, starting it and taking some steps ever holds.
fn peak(model: &str, policy: Policy) -> f64 {
    let before = HEAP.current_usage();
    HEAP.reset_peak_usage();
    let mut world = world(&compile(model), policy);
    (0..10).for_each(|_| world.step().unwrap());
    (HEAP.peak_usage() - before) as f64
}
