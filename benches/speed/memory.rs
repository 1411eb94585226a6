//! Memory, as the bytes that are asked of the allocator.

use micromach::{Policy, Program};
use peak_alloc::PeakAlloc;

use crate::race::{print_table, row};
use crate::{MILLION, compile, games, scenes, world};

#[global_allocator]
static HEAP: PeakAlloc = PeakAlloc;

/// `sizeof(Villager)` in `crowd.c`.
const STRUCT_BYTES: f64 = 32.0;

pub fn print() {
    let words: Vec<_> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    let mut lines = Vec::new();
    let mut measure = |name: &str, baseline: &str, units: u64, both: &dyn Fn() -> (f64, f64)| {
        let name = format!("memory of {name}");
        if words.is_empty() || words.iter().any(|word| name.contains(word)) {
            let (ours, theirs) = both();
            lines.push(row(name, baseline, units).line(ours, theirs, ours / theirs));
        }
    };
    for (name, policy) in crate::POLICIES {
        measure(&format!("an instance, {name}"), "crowd.c", MILLION, &|| {
            (peak(&scenes::crowd_of(MILLION), policy), STRUCT_BYTES * MILLION as f64)
        });
        measure(&format!("starting 10 instances of max 999999, {name}"), "its rows", 1, &|| {
            (peak(&scenes::ten_people_of_at_most(999_999), policy), row_bytes() * 999_999.0)
        });
    }
    let mut per_item = |name: &str, baseline: &str, count: u32, scene: fn(u32) -> String| {
        let peak = |count| peak(&scene(count), Policy::Fair);
        measure(name, baseline, count.into(), &|| (peak(count), peak(count / 10) * 10.0));
    };
    per_item("compiling 100,000 nodes, per node", "10,000 nodes", 100_000, scenes::nodes);
    per_item("starting 15,000 members, per member", "1,500 members", 15_000, scenes::members);
    measure("compiling a table of 10,000 rows, per row", "1,000 rows", 10_000, &|| {
        let peak = |rows| peak_of(|| games::shop(&games::items(rows)), Policy::Fair);
        (peak(10_000), peak(1_000) * 10.0)
    });
    print_table("bytes", &lines);
}

/// The state of one villager, which is what it adds to a snapshot.
fn row_bytes() -> f64 {
    let size = |people| world(&compile(&scenes::crowd_of(people)), Policy::Fair).snapshot_size();
    (size(2_000) - size(1_000)) as f64 / 1_000.0
}

/// The most that compiling a model, starting it and taking some steps ever holds.
fn peak(model: &str, policy: Policy) -> f64 {
    peak_of(|| compile(model), policy)
}

fn peak_of(compile: impl FnOnce() -> Program, policy: Policy) -> f64 {
    let before = HEAP.current_usage();
    HEAP.reset_peak_usage();
    let mut world = world(&compile(), policy);
    (0..10).for_each(|_| world.step().unwrap());
    (HEAP.peak_usage() - before) as f64
}
