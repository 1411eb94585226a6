//! The calls for totals, quotes, transactions, overrides and first values.
#![allow(unsafe_op_in_unsafe_fn, reason = "one reason holds for every call, and `make_one` gives it")]

use std::ptr::null_mut;

use micromach_ffi::*;

use super::calls::Call;

impl Call<'_, '_> {
    pub unsafe fn ask_the_shop(&mut self) -> mm_status {
        let arguments = self.arguments();
        let (arguments, count) = (arguments.as_ptr(), arguments.len() as u32);
        let Self { ref mut with, world, node, instance, .. } = *self;
        let (mut out, mut other, times) = (with.out::<u64>(), with.out::<u32>(), with.below(20));
        let (out, other, times) = (out.pointer::<u64>(), other.pointer(), with.or_negative(times));
        match with.below(9) {
            0..3 => {
                let mut list = with.array::<mm_quote_line>();
                let (lines, capacity, stride) = (list.pointer(), list.capacity, list.stride);
                mm_world_quote(
                    world,
                    node,
                    instance,
                    arguments,
                    count,
                    times,
                    other,
                    lines,
                    capacity,
                    stride,
                    out.cast(),
                )
            }
            3 => mm_world_count_firings(world, node, instance, arguments, count, times, other),
            4 => {
                let (steps, work) = (with.amount() as u64, with.below(30).into());
                mm_world_steps_until(world, node, instance, arguments, count, steps, work, out, other)
            }
            5 => {
                let mut list = with.array::<mm_total>();
                mm_world_totals(world, node, with.below(4), list.pointer(), list.capacity, list.stride, other)
            }
            6 => {
                let mut total = with.array_of::<mm_total>(1);
                mm_world_total(world, node, with.below(4), total.pointer(), total.stride)
            }
            7 => mm_world_clear_totals(world),
            _ => mm_world_find_tag(world, node, with.below(3).into(), out),
        }
    }

    pub unsafe fn transact(&mut self) -> mm_status {
        let (game, choice) = (&mut *self.game, self.with.below(5));
        let status = [mm_world_begin, mm_world_undo, mm_world_commit][choice as usize / 2](self.world);
        match (status, choice / 2) {
            (MM_OK, 0) => game.hash_at_begin = game.hash(),
            (MM_OK, 1) => assert_eq!(game.hash(), game.hash_at_begin, "an undone transaction left a change"),
            _ => {}
        }
        status
    }

    pub unsafe fn run_the_shop(&mut self) -> mm_status {
        let Self { ref game, ref mut with, world, node, instance } = *self;
        let (program, mut changed, count) = (mm_world_program(world), null_mut(), with.below(4));
        match with.below(4) {
            0 => {
                let pools = [node, with.handle(&game.model.handles), with.handle(&game.model.handles)];
                mm_program_with_totals(program, pools.as_ptr(), count, &mut changed, null_mut());
            }
            1 => {
                let path = with.0.choose(&game.model.paths).map_or("", |path| path);
                let number = with.amount().to_string();
                let (path, number) = (with.damaged(path.as_bytes()), with.damaged(number.as_bytes()));
                let change = mm_override {
                    path: path.as_ptr().cast(),
                    number: number.as_ptr().cast(),
                    path_length: path.len() as u64,
                    number_length: number.len() as u64,
                };
                mm_program_with_overrides(program, &change, 1, &mut changed, null_mut());
            }
            _ => {
                let firsts = [(); 3].map(|()| mm_first {
                    member: with.handle(&game.model.handles),
                    amount: with.amount(),
                    amount_big: mm_big {
                        mantissa: if with.rarely() { with.any() } else { 0.0 },
                        ..mm_big::default()
                    },
                });
                let (pool, tag) = (with.handle(&game.model.instance_pools), with.below(3).into());
                return mm_world_spawn_with(world, pool, instance, tag, firsts.as_ptr(), count, null_mut());
            }
        }
        let status = mm_world_reload(world, changed, null_mut());
        mm_program_free(changed);
        status
    }
}
