//! One call of the fuzzer's choice.
#![allow(unsafe_op_in_unsafe_fn, reason = "one reason holds for every call, and `make_one` gives it")]

use std::ptr::null_mut;

use micromach_ffi::*;

use super::models::{Model, source};
use super::{Arguments, Game};
use crate::MEMORY_BUDGET;

/// What a group of calls has to work with.
pub(super) struct Call<'a, 'b> {
    pub game: &'a mut Game,
    pub with: &'a mut Arguments<'b>,
    /// The game's world, or rarely null.
    pub world: *mut mm_world,
    pub node: mm_node,
    pub instance: mm_instance,
}

pub(super) fn make_one(game: &mut Game, with: &mut Arguments<'_>, is_shop: bool) {
    let before = game.hash();
    let world = if with.rarely() { null_mut() } else { game.world };
    let node = with.handle(&game.model.handles);
    let instance = if with.any() { with.handle(&game.instances) } else { MM_NO_INSTANCE };
    let groups = if game.model.is_game { 13 } else { 9 } + if is_shop { 7 } else { 0 };
    let (group, mut call) = (with.below(groups), Call { game, with, world, node, instance });
    // SAFETY: every pointer is null, a live owner, or a buffer of the size given beside it, which
    // as a temporary lasts to the end of its statement.
    let (status, only_reads) = unsafe {
        match group {
            0..3 => (call.play(), false),
            3 => (call.tie_instances(), false),
            4 => (call.replace_state(), false),
            5 => (call.observe(), true),
            6 => (call.react(), true),
            7 => (call.park(), true),
            8 => (call.inspect(), true),
            9..12 => (call.play_a_game(), false),
            12 => (call.observe_a_game(), true),
            13..16 => (call.ask_the_shop(), true),
            16..19 => (call.transact(), false),
            _ => (call.run_the_shop(), false),
        }
    };
    let never = [MM_ERROR_PANIC, MM_ERROR_POISONED, MM_ERROR_OUT_OF_MEMORY, MM_ERROR_OTHER];
    assert!(!never.contains(&status), "status {status}");
    if only_reads || status != MM_OK {
        assert_eq!(game.hash(), before, "a call with status {status} changed the state");
    }
}

impl Call<'_, '_> {
    unsafe fn play(&mut self) -> mm_status {
        let Self { ref mut with, world, node, instance, .. } = *self;
        match with.below(8) {
            0 => mm_world_activate(world, node, instance),
            1 => mm_world_set(world, node, instance, with.amount()),
            2 => mm_world_add(world, node, instance, with.amount()),
            3 | 4 => {
                let times = with.below(4);
                mm_world_fire(world, node, instance, with.or_negative(times), with.out::<u32>().pointer())
            }
            5 => mm_world_advance(
                world,
                with.amount() as u64,
                with.below(30).into(),
                with.out::<u64>().pointer(),
            ),
            _ => mm_world_step(world),
        }
    }

    unsafe fn play_a_game(&mut self) -> mm_status {
        let arguments = self.arguments();
        let Self { ref mut with, world, node, instance, .. } = *self;
        let mantissa = if with.rarely() { with.any() } else { with.amount() as f64 / 4.0 };
        let exponent = if with.any() { with.amount() } else { 0 };
        let amount = mm_big { mantissa, exponent, rest: if with.rarely() { with.any() } else { 0.0 } };
        let (count, times) = (with.or_negative(arguments.len() as u32), with.below(4));
        match with.below(4) {
            0 => mm_world_set_big(world, node, instance, &amount),
            1 => mm_world_add_big(world, node, instance, &amount),
            _ => mm_world_fire_with(
                world,
                node,
                instance,
                arguments.as_ptr(),
                count,
                times,
                with.out::<u32>().pointer(),
            ),
        }
    }

    unsafe fn observe_a_game(&mut self) -> mm_status {
        let arguments = self.arguments();
        let Self { ref game, ref mut with, world, node, instance } = *self;
        let (program, mut out, mut texts) =
            (game.model.program(), with.out::<u64>(), with.array::<mm_text>());
        match with.below(7) {
            0 => mm_world_get_big(world, node, instance, with.out::<mm_big>().pointer()),
            1 => mm_world_get_capacity_big(world, node, instance, with.out::<mm_big>().pointer()),
            2 => mm_world_can_fire_with(
                world,
                node,
                instance,
                arguments.as_ptr(),
                arguments.len() as u32,
                out.pointer(),
            ),
            3 => {
                let size = with.below(12);
                mm_world_get_choice(
                    world,
                    node,
                    instance,
                    with.buffer(size, 1).pointer(),
                    size.into(),
                    out.pointer(),
                )
            }
            4 => mm_program_keys(program, node, texts.pointer(), texts.capacity, texts.stride, out.pointer()),
            5 => {
                let path =
                    with.0.choose(&game.model.paths).ok().and_then(|path| path.split(['.', '[']).next());
                let family = micromach::Node::from_path(path.unwrap_or("")).to_bits();
                mm_program_members(
                    program,
                    family,
                    texts.pointer(),
                    texts.capacity,
                    texts.stride,
                    out.pointer(),
                )
            }
            _ => {
                let mut list = with.array::<mm_parameter>();
                mm_program_parameters(
                    program,
                    node,
                    list.pointer(),
                    list.capacity,
                    list.stride,
                    out.pointer(),
                )
            }
        }
    }

    pub fn arguments(&mut self) -> Vec<mm_argument> {
        self.game.list_instances();
        let Self { game, with, .. } = self;
        let count = with.below(3);
        let argument = |_| mm_argument {
            number: with.amount() % 6,
            instance: if with.any() { with.handle(&game.instances) } else { MM_NO_INSTANCE },
        };
        (0..count).map(argument).collect()
    }

    unsafe fn tie_instances(&mut self) -> mm_status {
        let Self { ref mut with, world, node, instance, .. } = *self;
        self.game.list_instances();
        let mut out = with.out::<u64>();
        match with.below(8) {
            0 => mm_world_spawn(world, node, instance, with.any(), out.pointer()),
            1 => mm_world_despawn(world, instance),
            2 => mm_world_reserve(world, node, with.amount() as u32),
            3 => mm_world_set_tag(world, instance, with.any()),
            4 => mm_world_get_tag(world, instance, out.pointer()),
            5 => mm_world_instance_number(world, instance, out.pointer()),
            6 => mm_world_outer_instance(world, instance, out.pointer()),
            _ => {
                let mut list = with.array::<mm_instance>();
                mm_world_instances(
                    world,
                    node,
                    instance,
                    list.pointer(),
                    list.capacity,
                    list.stride,
                    out.pointer(),
                )
            }
        }
    }

    unsafe fn replace_state(&mut self) -> mm_status {
        let Self { ref mut game, ref mut with, world, .. } = *self;
        let mut report = null_mut();
        let status = match with.below(9) {
            0 | 1 => {
                (game.save, game.snapshot) =
                    (game.bytes_from(mm_world_save), game.bytes_from(mm_world_snapshot));
                let (write, capacity) =
                    ([mm_world_save, mm_world_snapshot][with.below(2) as usize], with.any::<u16>() % 2048);
                write(
                    world,
                    with.buffer(capacity.into(), 1).pointer(),
                    capacity.into(),
                    with.out::<u64>().pointer(),
                )
            }
            2 => {
                let save = with.damaged(&game.save);
                mm_world_load(world, save.as_ptr().cast(), save.len() as u64, &mut report)
            }
            3 => {
                let snapshot = with.damaged(&game.snapshot);
                let status = mm_world_restore(world, snapshot.as_ptr().cast(), snapshot.len() as u64);
                game.has_unseen_damage |= status == MM_OK && *snapshot != *game.snapshot;
                if !game.has_a_small_budget() {
                    mm_world_restore(world, game.snapshot.as_ptr().cast(), game.snapshot.len() as u64);
                }
                status
            }
            4 => {
                game.model = Model::numbered(with.any(), game.model.is_game);
                mm_world_reload(world, game.model.program(), &mut report)
            }
            5 => {
                let name = with.0.choose(&game.model.paths).map_or("", |path| path);
                let forms = ["delete @", "pool @ at 3 max 4", "delay @ by 3", "gate @", "pool fresh was @"];
                let section = forms[with.below(5) as usize].replace('@', name);
                let (section, mut amended) = (with.damaged(section.as_bytes()), null_mut());
                mm_program_amend(mm_world_program(world), &source(&section), 1, &mut amended, &mut report);
                let status = mm_world_reload(world, amended, null_mut());
                mm_program_free(amended);
                status
            }
            6 => {
                let mut copy = null_mut();
                let status = mm_world_clone(world, &mut copy);
                if status == MM_OK {
                    mm_world_free(std::mem::replace(&mut game.world, copy));
                }
                status
            }
            7 => {
                let (save, mut made) = (with.damaged(&game.save), null_mut());
                let (budget, capacity) = (MEMORY_BUDGET >> with.below(8), with.below(40));
                let (program, size) = (game.model.program(), save.len() as u64);
                let capacity = with.or_negative(capacity);
                let status = mm_world_from_save(
                    program,
                    save.as_ptr().cast(),
                    size,
                    budget,
                    capacity,
                    &mut made,
                    &mut report,
                );
                if status == MM_OK {
                    mm_world_free(std::mem::replace(&mut game.world, made));
                }
                status
            }
            _ => mm_world_reset(world, with.below(4).into()),
        };
        self.read_and_free(report);
        status
    }

    unsafe fn read_and_free(&mut self, report: *mut mm_report) {
        let (mut list, mut count) = (self.with.array::<mm_change>(), self.with.out::<u64>());
        mm_report_changes(report, list.pointer(), list.capacity, list.stride, count.pointer());
        list = self.with.array::<mm_diagnostic>();
        mm_report_diagnostics(report, list.pointer(), list.capacity, list.stride, count.pointer());
        let mut length = 0;
        check_text(mm_report_text(report, &mut length), length);
        mm_report_free(report);
    }

    /// Parked state has no part in the hash, so forgetting it counts as reading.
    unsafe fn park(&mut self) -> mm_status {
        let Self { ref game, ref mut with, world, .. } = *self;
        let mut out = with.out::<u32>();
        match with.below(6) {
            0 => mm_world_forget_all(world),
            1 | 2 => {
                let path = with.0.choose(&game.model.paths).map_or("", |path| path);
                let path = with.damaged(path.as_bytes());
                mm_world_forget(world, path.as_ptr().cast(), path.len() as u64, out.pointer())
            }
            _ => {
                let mut list = with.array::<mm_parked>();
                mm_world_parked(world, list.pointer(), list.capacity, list.stride, out.pointer())
            }
        }
    }

    unsafe fn observe(&mut self) -> mm_status {
        let Self { ref game, ref mut with, world, node, instance } = *self;
        let (mut out, mut values) = (with.out::<u64>(), with.array::<i64>());
        match with.below(8) {
            0 => mm_world_get(world, node, instance, out.pointer()),
            1 => mm_world_get_real(world, node, instance, out.pointer()),
            2 => mm_world_get_capacity(world, node, instance, out.pointer()),
            3 => {
                mm_world_get_all(world, node, values.pointer(), values.capacity, values.stride, out.pointer())
            }
            4 => {
                let (nodes, instances) =
                    ([node, with.handle(&game.model.handles)], [instance, MM_NO_INSTANCE]);
                let count =
                    if values.capacity.cast_signed() < 0 { values.capacity } else { values.capacity.min(2) };
                mm_world_get_many(
                    world,
                    nodes.as_ptr(),
                    instances.as_ptr(),
                    count,
                    values.pointer(),
                    values.stride,
                )
            }
            5 => {
                let numbered = format!("[{}].", with.amount());
                let path =
                    with.0.choose(&game.model.paths).map_or(String::new(), |it| it.replace('.', &numbered));
                let (path, mut found) = (with.damaged(path.as_bytes()), with.out::<u64>());
                mm_world_find(world, path.as_ptr().cast(), path.len() as u64, out.pointer(), found.pointer())
            }
            6 => mm_world_step_number(world, out.pointer()),
            _ => mm_world_ended(world, out.pointer()),
        }
    }

    unsafe fn react(&mut self) -> mm_status {
        let Self { ref mut with, world, node, instance, .. } = *self;
        let mut out = with.out::<u32>();
        match with.below(10) {
            0 | 1 => mm_world_watch(world, node),
            2 => mm_world_unwatch(world, node),
            3 => mm_world_mute_events(world, with.below(3)),
            4 => mm_world_dropped_events(world, with.out::<u64>().pointer()),
            5 => mm_world_faults(world, out.pointer()),
            6 => mm_world_clear_faults(world),
            7 => mm_world_can_fire(world, node, instance, out.pointer()),
            8 => {
                let mut refusal = with.array_of::<mm_refusal>(1);
                mm_world_refusal(world, refusal.pointer(), refusal.stride)
            }
            _ => {
                let mut events = with.array::<mm_event>();
                mm_world_poll_events(world, events.pointer(), events.capacity, events.stride, out.pointer())
            }
        }
    }

    unsafe fn inspect(&mut self) -> mm_status {
        let Self { ref mut with, world, node, .. } = *self;
        let mut length = 0;
        check_text(mm_world_error(world, &mut length), length);
        let (program, room) = (mm_world_program(world), with.below(20));
        let (mut text, mut size) = (with.buffer(room, 1), with.out::<u64>());
        match with.below(5) {
            0 => mm_program_path(program, node, text.pointer(), room.into(), size.pointer()),
            1 => {
                mm_program_message(program, node, with.below(3), text.pointer(), room.into(), size.pointer())
            }
            2 => {
                let mut info = with.array_of::<mm_node_info>(1);
                mm_program_node(program, node, info.pointer(), info.stride)
            }
            3 => {
                let mut options = with.array_of::<mm_options>(1);
                mm_options_init(options.pointer(), options.stride);
                mm_world_options(world, options.pointer(), options.stride)
            }
            _ => {
                let mut list = with.array::<mm_node_info>();
                mm_program_nodes(program, list.pointer(), list.capacity, list.stride, size.pointer())
            }
        }
    }
}

/// The library's texts are UTF-8, with a zero after their length.
unsafe fn check_text(text: *const std::ffi::c_char, length: u64) {
    if !text.is_null() {
        let bytes = std::slice::from_raw_parts(text.cast::<u8>(), length as usize + 1);
        assert!(str::from_utf8(bytes).unwrap().ends_with('\0'));
    }
}
