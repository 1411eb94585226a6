//! Snapshots.

use micromach::{Error, EventKind, Options, World};

use crate::support::*;

#[test]
fn a_restore_brings_back_all_that_a_save_holds() {
    let mut world = busy_world();
    let (before, frame) = (world.save(), snapshot(&world));
    world.set(node("camps"), 7).unwrap();
    run(&mut world, 9);
    world.restore(&frame).unwrap();
    assert_eq!(world.save(), before);
}

#[test]
fn a_snapshot_goes_to_another_world_of_the_same_model() {
    let world = busy_world();
    let mut other = start(&format!("// Another compilation.\n{EVERY_KIND}"));
    other.restore(&snapshot(&world)).unwrap();
    assert_eq!(other.save(), world.save());
}

#[test]
fn snapshot_restore_and_hash_never_allocate() {
    let mut world = busy_world();
    ["gold", "camps.miners.ore"].into_iter().for_each(|path| world.watch(node(path)).unwrap());
    let (mut buffer, mut hashes) = (vec![0; 1 << 16], [0; 3]);
    let counted = allocation_counter::measure(|| {
        world.snapshot(&mut buffer).unwrap();
        hashes[0] = world.state_hash();
        world.set(node("camps"), 0).unwrap();
        world.step().unwrap();
        hashes[1] = world.state_hash();
        world.restore(&buffer).unwrap();
        hashes[2] = world.state_hash();
    });
    assert_eq!(counted.count_total, 0);
    assert!(hashes[0] == hashes[2] && hashes[0] != hashes[1]);
}

#[test]
fn a_snapshot_holds_live_rows_only_and_a_restore_keeps_the_reserve() {
    let mut world = start("pool ts of T at 2  T { pool xp }");
    let frame = snapshot(&world);
    world.reserve(node("ts"), 1000).unwrap();
    assert_eq!(snapshot(&world), frame);
    world.restore(&frame).unwrap();
    assert_eq!(allocation_counter::measure(|| world.set(node("ts"), 1000).unwrap()).count_total, 0);
}

#[test]
fn a_restore_grows_a_pool_that_is_too_small() {
    let text = "pool ts of T  T { pool xp  auto source s  s --> xp }";
    let (mut large, mut small) = (start(text), start(text));
    large.set(node("ts"), 300).unwrap();
    small.watch(node("ts.xp")).unwrap();
    small.restore(&snapshot(&large)).unwrap();
    assert_eq!(next_values(&mut small, "ts[300].xp", 2), [1, 2]);
}

#[test]
fn a_restore_voids_later_handles_and_a_replay_gives_them_again() {
    let mut world = start("pool ts of T  T { }");
    let (early, frame) = (world.spawn(node("ts"), 1).unwrap(), snapshot(&world));
    let late = world.spawn(node("ts"), 2).unwrap();
    world.despawn(early).unwrap();
    world.restore(&frame).unwrap();
    assert_eq!((world.tag(early), world.tag(late)), (Ok(1), Err(Error::UnknownInstance(late))));
    assert_eq!(world.spawn(node("ts"), 2), Ok(late));
}

#[test]
fn a_restore_empties_the_queue_rebases_watches_and_undoes_an_end() {
    let mut world = start("auto source s  pool gold  s --> gold  end won : gold == 3 \"\"");
    world.watch(node("gold")).unwrap();
    let frame = snapshot(&world);
    run(&mut world, 5);
    assert!(world.ended().is_some());
    world.restore(&frame).unwrap();
    run(&mut world, 1);
    assert_eq!(event_kinds(&mut world), [EventKind::Changed { old: 0, new: 1 }]);
}

#[test]
fn a_small_buffer_is_left_alone_and_told_the_size() {
    let world = busy_world();
    let needed = world.snapshot_size();
    let mut buffer = vec![9; needed - 1];
    assert_eq!(world.snapshot(&mut buffer), Err(Error::BufferTooSmall { needed }));
    assert!(buffer.iter().all(|&byte| byte == 9));
}

#[test]
fn a_restore_keeps_the_memory_budget() {
    let mut large = start("pool ts of T  T { }");
    let mut small = World::new(large.program(), Options::default().memory_budget(100)).unwrap();
    small.restore(&snapshot(&large)).unwrap();
    large.set(node("ts"), 6).unwrap();
    assert_eq!(small.restore(&snapshot(&large)), Err(Error::OverBudget { budget: 100 }));
}

#[test]
fn a_snapshot_of_another_model_is_refused() {
    let frame = snapshot(&start("auto source s  pool gold  s -1-> gold"));
    assert_eq!(start("auto source s  pool gold  s -2-> gold").restore(&frame), Err(Error::ForeignSnapshot));
}

#[test]
fn a_snapshot_that_is_cut_short_or_a_save_is_refused() {
    let frame = snapshot(&busy_world());
    let mut world = start(EVERY_KIND);
    let before = world.save().unwrap();
    for length in 0..frame.len() {
        assert_eq!(world.restore(&frame[..length]), Err(Error::DamagedSnapshot), "{length} bytes");
    }
    assert_eq!(world.restore(&before), Err(Error::DamagedSnapshot));
    assert_eq!(world.save().unwrap(), before);
}

#[test]
fn a_snapshot_with_no_number_in_a_real_pool_or_no_row_in_a_choice_is_refused() {
    let text = "table t = \"rows.csv\"  real pool x at 1.5  choice c of t";
    let mut world = start_program(&with_rows(text, "a b"));
    let frame = snapshot(&world);
    let x = frame.chunks(8).position(|word| word == 1.5f64.to_le_bytes()).unwrap();
    let mut restore_with = |cell: usize, word: u64| {
        let mut frame = frame.clone();
        frame[8 * cell..][..8].copy_from_slice(&word.to_le_bytes());
        world.restore(&frame)
    };
    assert_eq!([restore_with(x + 1, 1), restore_with(x + 2, 1)], [Ok(()); 2]);
    for (cell, word) in
        [(x, f64::NAN.to_bits()), (x, 1e300f64.to_bits()), (x + 1, 1 << 63), (x + 2, 2), (x + 2, !0)]
    {
        assert_eq!(restore_with(cell, word), Err(Error::DamagedSnapshot), "{word:x} in cell {cell}");
    }
}

/// A snapshot has no checksum, so some damage only gives another state.
#[test]
fn a_damaged_snapshot_is_refused_or_is_a_state_that_runs_and_saves() {
    [busy_world(), busy_game()].into_iter().for_each(damage_each_byte);
}

fn damage_each_byte(mut world: World) {
    let mut frame = snapshot(&world);
    for bit in (0..frame.len() * 8).filter(|bit| [0, 1, 7].contains(&(bit % 8))) {
        let before = world.state_hash();
        frame[bit / 8] ^= 1 << (bit % 8);
        if world.restore(&frame).is_ok() {
            world.step().unwrap();
            assert_eq!(world.load(&world.save().unwrap()).err(), None, "bit {bit}");
        } else {
            assert_eq!(world.state_hash(), before, "bit {bit}");
        }
        frame[bit / 8] ^= 1 << (bit % 8);
    }
}

/// Neither a save nor the hash would show that an action is due, and yet it would run.
#[test]
fn a_snapshot_in_which_an_action_is_due_is_refused() {
    let mut world = start("pool ts of T at 2  T { pool n  user action hit { source --> n } }");
    let mut frame = snapshot(&world);
    // The last column of flags ends the snapshot, since nothing here is a delay or a tuning pool.
    *frame.last_mut().unwrap() = 1;
    assert_eq!(world.restore(&frame), Err(Error::DamagedSnapshot));
}
