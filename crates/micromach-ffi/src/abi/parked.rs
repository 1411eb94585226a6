//! Parked state
//!
//! A load or reload parks the state of a node that is gone. That has no effect on play, goes along in saves,
//! and comes back when a model has its path again.

use std::ffi::c_char;

use micromach::Parked;
use micromach::tooling::memory::try_collect;

use super::*;
use crate::boundary::{Array, Out, Strings, on_world, text};

/// The parked state of one node.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct mm_parked {
    /// What it holds in all.
    pub amount: i64,
    /// The node's path.
    pub path: mm_text,
    /// In words.
    pub text: mm_text,
    /// `amount`, with the fraction and the size that a real pool may hold.
    pub amount_big: mm_big,
    /// The key, if the node is a choice; otherwise empty.
    pub key: mm_text,
}

/// Lists what is parked. The texts last until the next `mm_world_parked` on this world, so you may forget each
/// path in turn.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mm_world_parked(
    world: *mut mm_world,
    parked: *mut mm_parked,
    capacity: u32,
    stride: u32,
    count: *mut u32,
) -> mm_status {
    on_world(world, |world| {
        let out = Array::of_records(parked, capacity, stride, Out::required(count, "count")?, "parked")?;
        let mut texts = Strings::default();
        let describe = |it: &Parked| {
            Ok(mm_parked {
                amount: it.amount(),
                path: texts.keep(&it.path())?,
                text: texts.keep(it)?,
                amount_big: mm_big::of(it.amount_big()),
                key: texts.keep(&it.key().unwrap_or_default())?,
            })
        };
        out.fill(try_collect(world.core.parked().map(describe))?.into_iter())?;
        world.parked_texts = texts;
        Ok(())
    })
}

/// Discards for good what is parked at a path and within it. `forgotten` is optional, and gets 1 if there was
/// any, and otherwise 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mm_world_forget(
    world: *mut mm_world,
    path: *const c_char,
    length: u64,
    forgotten: *mut u32,
) -> mm_status {
    on_world(world, |world| {
        let path = text(path, length, ["path", "length"])?;
        Out::optional(forgotten).put(world.core.forget(path).into())
    })
}

/// Discards for good all that is parked.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mm_world_forget_all(world: *mut mm_world) -> mm_status {
    on_world(world, |world| {
        world.core.forget_all();
        Ok(())
    })
}
