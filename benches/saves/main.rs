//! `cargo bench -p micromach-benches --bench saves` prints the cost of snapshots, saves and hot reload,
//! each as a ratio to a baseline that is timed in turns with it.

#[allow(dead_code, reason = "only village.c is needed here")]
#[path = "../speed/baseline.rs"]
mod baseline;

use std::fmt::Write;
use std::hint::black_box;
use std::time::{Duration, Instant};

use micromach::{Node, Options, Program, Source, World};

use baseline::Baseline;

const CROWD: &str = include_str!("../scenes/crowd.mm");

fn main() {
    rollback();
    hot_reload();
    growth();
}

fn timed(work: impl FnOnce()) -> Duration {
    let start = Instant::now();
    work();
    start.elapsed()
}

/// The best time of each. All run twice in a row, so that each has its own data in the cache once.
fn race<const COUNT: usize>(
    rounds: u32,
    mut runners: [&mut dyn FnMut() -> Duration; COUNT],
) -> [Duration; COUNT] {
    let mut best = [Duration::MAX; COUNT];
    for _ in 0..rounds {
        for (runner, best) in runners.iter_mut().zip(&mut best) {
            *best = runner().min(runner()).min(*best);
        }
    }
    best
}

fn show(what: &str, time: Duration, baseline: Duration, unit: &str) {
    println!("{what:36}{time:>10.1?}{:8.2} times {unit} ({baseline:.1?})", time.div_duration_f64(baseline));
}

fn compile(text: &str) -> Program {
    Program::compile(&[Source::new("model.mm", text)]).unwrap()
}

fn crowd(people: i64) -> World {
    let mut world = World::new(&compile(CROWD), Options::default()).unwrap();
    world.set(Node::from_path("people"), people).unwrap();
    world.advance(20, u64::MAX).unwrap();
    world
}

fn rollback() {
    let (world, mut other) = (crowd(10_000), crowd(10_000));
    let mut frame = vec![0; world.snapshot_size()];
    world.snapshot(&mut frame).unwrap();
    let (mut copy, mut buffer) = (frame.clone(), frame.clone());
    let [memcpy, snapshot, restore, hash] = race(
        500,
        [
            &mut || timed(|| black_box(&mut copy).copy_from_slice(black_box(&frame))),
            &mut || timed(|| _ = world.snapshot(black_box(&mut buffer)).unwrap()),
            &mut || timed(|| other.restore(black_box(&frame)).unwrap()),
            &mut || timed(|| _ = black_box(world.state_hash())),
        ],
    );
    let unit = format!("a memcpy of its {} bytes", frame.len());
    show("snapshot of crowd.mm", snapshot, memcpy, &unit);
    show("restore of crowd.mm", restore, memcpy, &unit);
    show("state hash of crowd.mm", hash, memcpy, &unit);
}

/// A model of 1,000 nodes and 1,100 edges, all written out: a chain of a hundred small economies.
fn thousand_nodes(price: u32) -> String {
    let mut text = String::new();
    for town in 0..100 {
        let economy = format!(
            "auto source field@  pool grain@ at 20 max 400  auto converter mill@  pool flour@ max 60
             delay cart@ by 3  gate market@  pool gold@  user instant converter hire@  pool hands@ at 2
             auto all drain meals@
             let wage@ = ceil({price} * 1.15 ^ hands@)
             field@ -carry 1.5 * hands@ + 2-> grain@  grain@ -8-> mill@  mill@ -5-> flour@
             flour@ -25%|2-> cart@  cart@ -all-> market@  market@ -3-> gold@  market@ -1-> grain{next}
             gold@ -wage@-> hire@  hire@ --> hands@  grain@ -hands@ / 2-> meals@  flour@ .< 50.> mill@",
            next = (town + 1) % 100
        );
        writeln!(text, "{}", economy.replace('@', &town.to_string())).unwrap();
    }
    text
}

fn hot_reload() {
    let edited = thousand_nodes(12);
    let program = compile(&edited);
    assert_eq!(program.nodes().filter(|node| node.kind().is_some()).count(), 1000);
    let mut world = World::new(&compile(&thousand_nodes(10)), Options::default()).unwrap();
    world.advance(100, u64::MAX).unwrap();
    let village = Baseline::c("village");
    let [baseline, both, compiling] = race(
        30,
        [
            // Ten times the steps, so that the time of starting the process is not a source of error.
            &mut || village.time(2_000_000, &[]) / 10,
            &mut || timed(|| _ = world.reload(&compile(&edited)).unwrap()),
            &mut || timed(|| _ = black_box(compile(&edited))),
        ],
    );
    let unit = "200,000 steps of village.c";
    show("compile and reload of 1,000 nodes", both, baseline, unit);
    show("the compile alone", compiling, baseline, unit);
}

fn growth() {
    let [small, large] = [10_000, 100_000].map(crowd);
    let [small_save, large_save] = [&small, &large].map(|world| world.save().unwrap());
    let [mut small_copy, mut large_copy] = [&small, &large].map(|world| world.try_clone().unwrap());
    let [save_small, save_large, load_small, load_large] = race(
        30,
        [
            &mut || timed(|| _ = black_box(small.save().unwrap())),
            &mut || timed(|| _ = black_box(large.save().unwrap())),
            &mut || timed(|| _ = small_copy.load(&small_save).unwrap()),
            &mut || timed(|| _ = large_copy.load(&large_save).unwrap()),
        ],
    );
    show("save of 100,000 instances", save_large, save_small, "that of 10,000");
    show("load of 100,000 instances", load_large, load_small, "that of 10,000");
    println!("their saves have {} and {} bytes", large_save.len(), small_save.len());
}
