//! Panics, and memory that the system refuses.

use std::ffi::c_void;
use std::ptr::null_mut;

use micromach::tooling::reference;
use micromach::{Error, Node, Options, Program, Source, World};
use micromach_ffi::*;

use crate::allocator::refusing_over;
use crate::game::{Game, node};

const MODEL: &[u8] =
    b"auto source mine  pool gold  mine -2 dice-> gold  pool crowd of Person  Person() { pool age }";

type Copy = unsafe extern "C" fn(*mut mm_world, *mut c_void, u64, *mut u64) -> mm_status;

unsafe fn copied(game: &Game, copy: Copy) -> Vec<u8> {
    let mut size = 0;
    copy(game.world, null_mut(), 0, &mut size);
    let mut bytes = vec![0; size as usize];
    assert_eq!(copy(game.world, bytes.as_mut_ptr().cast(), size, &mut size), MM_OK);
    bytes
}

#[test]
fn a_panic_poisons_the_world_until_it_is_loaded_or_restored() {
    let game = Game::start(MODEL, MM_POLICY_FAIR);
    let (world, start) = (game.world, game.hash());
    // SAFETY: every pointer is to a local or a live owner.
    unsafe {
        let (save, snapshot) = (copied(&game, mm_world_save), copied(&game, mm_world_snapshot));
        let load = |cut| mm_world_load(world, save.as_ptr().cast(), save.len() as u64 - cut, null_mut());
        let restore = |cut| mm_world_restore(world, snapshot.as_ptr().cast(), snapshot.len() as u64 - cut);
        for recover in [&load as &dyn Fn(u64) -> mm_status, &restore] {
            assert_eq!(mm_world_step(world), MM_OK);
            assert_eq!(panic_in_world(world), MM_ERROR_PANIC);
            assert!(game.error().contains("a test asked for it"));
            assert_ne!(recover(1), MM_OK);
            assert_eq!(mm_world_step(world), MM_ERROR_POISONED);
            assert_eq!(recover(0), MM_OK);
            assert_eq!(game.hash(), start);
        }
    }
}

#[test]
fn growth_that_the_system_refuses_is_an_error_that_changes_nothing() {
    let (small, large) = (Game::start(MODEL, MM_POLICY_FAIR), Game::start(MODEL, MM_POLICY_FAIR));
    let (crowd, mut copy, mut size) = (node("crowd"), null_mut(), 0);
    // SAFETY: every pointer is to a local or a live owner.
    unsafe {
        assert_eq!(mm_world_set(large.world, crowd, MM_NO_INSTANCE, 100_000), MM_OK);
        let (save, snapshot) = (copied(&large, mm_world_save), copied(&large, mm_world_snapshot));
        let before = [small.hash(), large.hash()];
        let statuses = refusing_over(80_000, || {
            [
                mm_world_reserve(small.world, crowd, 100_000),
                mm_world_set(small.world, crowd, MM_NO_INSTANCE, 100_000),
                mm_world_load(small.world, save.as_ptr().cast(), save.len() as u64, null_mut()),
                mm_world_restore(small.world, snapshot.as_ptr().cast(), snapshot.len() as u64),
                mm_world_clone(large.world, &mut copy),
                mm_world_save(large.world, null_mut(), 0, &mut size),
                mm_world_reload(large.world, mm_world_program(large.world), null_mut()),
            ]
        });
        assert_eq!(statuses, [MM_ERROR_OUT_OF_MEMORY; 7]);
        assert_eq!([small.hash(), large.hash()], before);
        assert_eq!(mm_world_step(small.world), MM_OK);
    }
}

#[test]
fn what_a_delay_cannot_grow_for_is_ripe_at_once() {
    let text = b"auto source s  delay d by 500000  pool done  s --> d  d --> done";
    let (game, small) = (Game::start(text, MM_POLICY_FAIR), Game::start(text, MM_POLICY_FAIR));
    let (mut held, mut out, before) = (0, 0, small.hash());
    // SAFETY: every pointer is to a local or a live owner.
    unsafe {
        (0..64).for_each(|_| assert_eq!(mm_world_step(game.world), MM_OK));
        let snapshot = copied(&game, mm_world_snapshot);
        let statuses = refusing_over(1000, || {
            [
                mm_world_step(game.world),
                mm_world_reserve(game.world, node("d"), 1000),
                mm_world_restore(small.world, snapshot.as_ptr().cast(), snapshot.len() as u64),
            ]
        });
        assert_eq!((statuses, small.hash()), ([MM_ERROR_OUT_OF_MEMORY; 3], before));
        assert_eq!(mm_world_step(game.world), MM_OK);
        mm_world_get(game.world, node("d"), MM_NO_INSTANCE, &mut held);
        mm_world_get(game.world, node("done"), MM_NO_INSTANCE, &mut out);
    }
    assert_eq!((held, out), (65, 1));
}

/// The reference has no call in the ABI, but only these tests have an allocator that refuses.
#[test]
fn a_later_wave_that_lacks_memory_is_an_error_for_the_reference_too() {
    let model = "Person { pool age }  pool crowd of Person
        user source bell  bell .*.> gather  action gather { source -100000-> crowd }";
    let program = Program::compile(&[Source::new("model.mm", model)]).unwrap();
    let [mut by_engine, mut by_reference] =
        [(); 2].map(|()| World::new(&program, Options::default()).unwrap());
    let bell = Node::from_path("bell");
    let errors = refusing_over(80_000, || {
        [
            by_engine.fire(bell, 1).err(),
            reference::fire(&mut by_reference, bell.into(), &[], 1, &mut ()).err(),
        ]
    });
    assert_eq!(errors, [Some(Error::OutOfMemory); 2]);
    assert_eq!(by_reference.state_hash(), by_engine.state_hash());
}
