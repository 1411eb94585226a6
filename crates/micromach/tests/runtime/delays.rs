//! What delays cost: memory, the budget and snapshots follow the batches in transit.

use std::collections::BTreeMap;

use allocation_counter::measure;
use micromach::tooling::{model, reading, storage};
use micromach::{Error, Node, Options, World};
use micromach_testkit::{assert_same_state, compile};

/// A batch enters in every step, and stays for long.
const STREAM: &str = "auto source s  delay d by 500000  pool done  s --> d  d --> done";

fn start(text: &str) -> World {
    World::new(&compile(text), Options::default()).unwrap()
}

fn run(world: &mut World, steps: u32) {
    (0..steps).for_each(|_| world.step().unwrap());
}

fn node(path: &str) -> Node {
    Node::from_path(path)
}

fn used(world: &World) -> u64 {
    reading::state(world).used(model::compiled(world.program()))
}

fn snapshot(world: &World) -> Vec<u8> {
    let mut bytes = vec![0; world.snapshot_size()];
    assert_eq!(world.snapshot(&mut bytes), Ok(bytes.len()));
    bytes
}

#[test]
fn a_thousand_plots_that_grow_for_an_hour_are_small() {
    let text =
        "Plot { start source sow  delay growing by 216000  pool crop  sow --> growing  growing --> crop }
        pool plots of Plot at 1000";
    let counted = measure(|| {
        let mut world = start(text);
        let (size, cost) = (world.snapshot_size(), used(&world));
        run(&mut world, 10);
        assert_eq!((world.snapshot_size() - size, used(&world) - cost), (16_000, 8_000));
        assert!(size < 50_000 && cost < 70_000 && world.save().unwrap().len() < 20_000);
    });
    assert!(counted.bytes_max < 4 << 20, "{counted:?}");
}

#[test]
fn eighty_of_the_longest_delays_are_small() {
    let delays = (0..80).map(|index| format!("delay d{index} by 1000000  s --> d{index}\n"));
    let program = compile(&format!("auto source s\n{}", String::from_iter(delays)));
    let counted = measure(|| {
        let mut world = World::new(&program, Options::default()).unwrap();
        run(&mut world, 10);
        assert_eq!(world.get(node("d79")), Ok(10));
        assert!(snapshot(&world).len() < 16_000);
    });
    assert!(counted.bytes_max < 1 << 20, "{counted:?}");
}

#[test]
fn delays_whose_steps_fit_in_a_megabyte_never_allocate() {
    let mut world = start(
        "pool ts of T at 100 max 100  T { auto source s  delay d by 1000  drain done  s --> d  d --> done }",
    );
    run(&mut world, 1);
    assert_eq!(measure(|| run(&mut world, 1100)).count_total, 0);
}

#[test]
fn a_long_delay_grows_by_doubling() {
    let mut world = start(STREAM);
    run(&mut world, 4);
    let counted = measure(|| run(&mut world, 4092));
    assert!(counted.count_total == 10 && counted.bytes_current <= 4096 * 16, "{counted:?}");
}

#[test]
fn a_reserve_stays_through_all_that_replaces_the_state() {
    let mut world = start(STREAM);
    let (frame, save) = (snapshot(&world), world.save().unwrap());
    world.reserve(node("d"), 1000).unwrap();
    world.restore(&frame).unwrap();
    world.load(&save).unwrap();
    world.reload(&compile("auto source s  delay slow was d by 400000  s --> slow")).unwrap();
    world.reset(1).unwrap();
    let mut copy = world.try_clone().unwrap();
    run(&mut copy, 1);
    assert_eq!(measure(|| run(&mut copy, 999)).count_total, 0);
}

#[test]
fn a_reserve_that_could_never_be_filled_is_refused() {
    let mut world = start(STREAM);
    assert_eq!(world.reserve(node("d"), 1 << 28), Err(Error::OverBudget { budget: 1 << 30 }));
    assert_eq!(world.reserve(node("done"), 1), Err(Error::NotInstancePool(node("done"))));
    assert_eq!(start("delay d").reserve(node("d"), 9), Ok(()));
}

#[test]
fn instances_that_end_give_their_batches_back() {
    let mut world = start("pool ts of T max 2  T { auto source s  delay d by 500000  s --> d }");
    world.reserve(node("ts.d"), 20).unwrap();
    let empty = used(&world);
    run(&mut world, 1);
    let counted = measure(|| {
        for _ in 0..50 {
            world.set(node("ts"), 2).unwrap();
            run(&mut world, 10);
            world.set(node("ts"), 0).unwrap();
        }
    });
    assert_eq!((counted.count_total, used(&world)), (0, empty));
    world.set(node("ts"), 2).unwrap();
    run(&mut world, 10);
    world.reset(0).unwrap();
    assert_eq!(used(&world), empty);
}

#[test]
fn a_short_delay_costs_the_same_and_has_snapshots_of_one_size_whatever_it_holds() {
    let mut world = start("auto source s  delay d by 64  s -1|2-> d");
    let before = (used(&world), world.snapshot_size());
    run(&mut world, 100);
    assert_eq!((used(&world), snapshot(&world).len()), before);
    assert_eq!(before.0, 2 + 8 * 65);
}

#[test]
fn a_state_may_be_over_its_budget_by_the_batches_of_one_step() {
    let program = compile("pool ts of T at 3  T { auto source s  delay d by 100  s --> d }");
    let mut large = World::new(&program, Options::default()).unwrap();
    let budget = used(&large) + 8;
    let mut small = World::new(&program, Options::default().memory_budget(budget)).unwrap();
    run(&mut large, 1);
    small.restore(&snapshot(&large)).unwrap();
    small.load(&large.save().unwrap()).unwrap();
    small.reload(&program).unwrap();
    assert_eq!(used(&small), budget + 16);

    run(&mut large, 1);
    assert_eq!(small.restore(&snapshot(&large)), Err(Error::OverBudget { budget }));
    assert_eq!(small.load(&large.save().unwrap()), Err(Error::OverBudget { budget }));
}

#[test]
fn a_batch_does_not_take_the_room_of_an_instance_that_is_paid_for_in_the_same_step() {
    let program = compile(
        "pool gold at 1  auto pool ts of T  T { }  gold --> ts  auto source s  delay d by 100  s --> d",
    );
    let budget = used(&World::new(&program, Options::default()).unwrap()) + 16;
    let mut world = World::new(&program, Options::default().memory_budget(budget)).unwrap();
    run(&mut world, 1);
    assert_eq!(["gold", "ts", "d"].map(|path| world.get(node(path)).unwrap()), [0, 1, 1]);
}

#[test]
fn a_shorter_by_merges_the_batches_that_would_wait_too_long() {
    let mut world = start(STREAM);
    run(&mut world, 5);
    let before = used(&world);
    world.reload(&compile("delay d by 70  pool done  d -all-> done  source s")).unwrap();
    assert_eq!(before - used(&world), 4 * 8);
    run(&mut world, 69);
    assert_eq!(world.get(node("done")), Ok(0));
    run(&mut world, 1);
    assert_eq!(world.get(node("done")), Ok(5));
}

#[test]
fn a_wait_passes_the_step_at_which_32_bits_wrap() {
    let mut world = start("auto source s  delay d by 100  pool done  s --> d  d --> done");
    world
        .restore(&{
            let mut early = world.try_clone().unwrap();
            storage::state_mut(&mut early).step = (1 << 32) - 50;
            snapshot(&early)
        })
        .unwrap();
    run(&mut world, 130);
    assert_eq!(world.get(node("done")), Ok(30));
}

/// Each instance has a list of what it sent and when that is due. The world is often replaced by a copy.
#[test]
fn every_batch_comes_out_on_time_while_instances_come_and_go() {
    for (seed, by) in [2, 3, 7, 64, 65, 90].into_iter().enumerate() {
        let mut random = fastrand::Rng::with_seed(seed as u64);
        let mut world = start(&format!(
            "pool ts of T  T {{ auto source s  pool rate  delay d by {by}  pool done  s -rate-> d  d -all-> done }}"
        ));
        let mut sent = BTreeMap::new();
        for step in 1..600u64 {
            let alive: Vec<_> = world.instances(node("ts")).unwrap().collect();
            match random.u32(..40) {
                0..3 => _ = world.spawn(node("ts"), 0).unwrap(),
                3 if !alive.is_empty() => world.despawn(alive[random.usize(..alive.len())]).unwrap(),
                4 => world = world.try_clone().unwrap(),
                5 => _ = world.load(&world.save().unwrap()).unwrap(),
                6 => {
                    let (frame, before) = (snapshot(&world), world.try_clone().unwrap());
                    run(&mut world, 9);
                    world.restore(&frame).unwrap();
                    assert_same_state(&world, &before);
                }
                _ => {}
            }
            let numbers: Vec<_> =
                world.instances(node("ts")).unwrap().map(|it| world.instance_number(it).unwrap()).collect();
            let member = |world: &World, number, name| world.locate(&format!("ts[{number}].{name}")).unwrap();
            for &number in &numbers {
                let amount = random.i64(-5..5).max(0);
                world.set(member(&world, number, "rate"), amount).unwrap();
                sent.insert((number, step + by), amount);
            }
            run(&mut world, 1);
            for &number in &numbers {
                let due = sent.range((number, 0)..=(number, step)).map(|(_, amount)| amount).sum();
                assert_eq!(world.get(member(&world, number, "done")), Ok(due), "by {by}, step {step}");
            }
        }
    }
}

#[test]
fn damage_to_the_batches_of_a_snapshot_is_refused() {
    let mut world = start("auto source s  delay d by 100  s -7-> d");
    run(&mut world, 2);
    let frame = snapshot(&world);
    let with_ending =
        |words: [i64; 5]| [&frame[..frame.len() - 40], words.map(i64::to_le_bytes).as_flattened()].concat();
    assert_eq!(with_ending([4, -97, 7, 7, 0]), frame);
    let damaged = [
        [5, -97, 7, 7, 0],
        [2, -97, 7, 7, 0],
        [4, -98, 7, 7, 0],
        [4, i64::MIN, 7, 7, 0],
        [4, -97, 7, 8, 0],
        [4, -97, 7, 6, 0],
        [4, 0, 7, 7, 0],
    ];
    for words in damaged {
        assert_eq!(world.restore(&with_ending(words)), Err(Error::DamagedSnapshot), "{words:?}");
    }
    assert_eq!(snapshot(&world), frame);
}

#[test]
fn a_long_delay_has_no_room_once_the_budget_is_used_up() {
    let program = compile("auto source s  delay d by 100  s --> d");
    let budget = used(&World::new(&program, Options::default()).unwrap()) + 3 * 8;
    for step in [crate::support::engine_step, crate::support::reference_step] {
        let mut world = World::new(&program, Options::default().memory_budget(budget)).unwrap();
        (0..3).for_each(|_| step(&mut world));
        assert!(world.faults().is_empty());
        step(&mut world);
        assert_eq!((world.get(node("d")), world.faults()), (Ok(3), micromach::Faults::BUDGET));
    }
}
