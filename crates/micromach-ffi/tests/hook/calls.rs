//! Every call on a world or a program that does not compile, with arguments that make it work hard.

use std::ffi::c_void;
use std::ptr::{null, null_mut};

use micromach_ffi::*;

use crate::game::{EVENT_CAPACITY, World, list, options};
use crate::scene::Scene;

/// Room for all that one call writes: four numbers, and then a list or a record.
#[derive(Clone, PartialEq)]
#[repr(C, align(8))]
pub struct Outputs([u8; 32 + ROOM as usize]);

const ROOM: u32 = 1 << 14;
const STRIDE: u32 = 256;
const ITEMS: u32 = ROOM / STRIDE;

impl Outputs {
    pub const UNWRITTEN: Self = Self([0xa5; _]);

    fn number<T>(&mut self, nth: usize) -> *mut T {
        self.0.as_mut_ptr().wrapping_add(8 * nth).cast()
    }

    fn room<T>(&mut self) -> *mut T {
        self.number(4)
    }

    /// Frees the world and the report that a call has made, as their addresses differ from run to run.
    unsafe fn free(
        &mut self,
        call: impl FnOnce(*mut *mut mm_world, *mut *mut mm_report) -> mm_status,
    ) -> mm_status {
        let (mut world, mut report) = (null_mut(), null_mut());
        let status = call(&mut world, &mut report);
        if !world.is_null() {
            mm_world_hash(world, self.number(0));
        }
        let mut length = 0;
        mm_report_text(report, &mut length);
        match status {
            MM_OK => self.number::<u64>(1).write(length),
            _ => assert!(report.is_null() || length > 0, "the report names no cause"),
        }
        mm_world_free(world);
        mm_report_free(report);
        status
    }
}

type Maker<'a> = Box<dyn Fn(*mut mm_world, &mut Outputs) -> mm_status + 'a>;

pub struct Call<'a> {
    pub name: &'static str,
    /// The path of the node that it is about, if any.
    pub about: String,
    /// It allocates nothing of its own.
    pub make: Maker<'a>,
}

/// Adds calls to a list. `[made, report]` before one names the places that [`Outputs::free`] lends it.
macro_rules! add {
    ($calls:ident, $about:expr, |$world:ident, $out:ident| $($([$lent:pat, $report:pat])? $name:ident $arguments:tt),+ $(,)?) => {$(
        #[allow(unused_variables)]
        let make = move |$world: *mut mm_world, $out: &mut Outputs| add!(@call $out, $name $arguments $(, $lent, $report)?);
        $calls.push(Call { name: stringify!($name), about: $about.to_string(), make: Box::new(make) });
    )+};
    (@call $out:ident, $name:ident $arguments:tt) => { $name $arguments };
    (@call $out:ident, $name:ident $arguments:tt, $lent:pat, $report:pat) => { $out.free(|$lent, $report| $name $arguments) };
}

/// The calls that make a world or take one apart, and so allocate for every node.
pub unsafe fn on_whole_worlds(scene: &Scene) -> Vec<Call<'_>> {
    let (mut calls, program, policy) = (Vec::new(), scene.program.0, scene.policy);
    let (save, size) = (scene.save.as_ptr().cast::<c_void>(), scene.save.len() as u64);
    add!(calls, "", |world, out|
        [made, report] mm_world_new(program, &options(policy), made, report),
        [made, report] mm_world_from_save(program, save, size, 0, EVENT_CAPACITY, made, report),
        [made, _] mm_world_clone(world, made),
        [_, report] mm_world_load(world, save, size, report),
        [_, report] mm_world_reload(world, scene.earlier.0, report),
        mm_world_save(world, out.room(), ROOM.into(), out.number(0)),
    );
    add!(calls, "half a save", |world, out|
        [made, report] mm_world_from_save(program, save, size / 2, 0, 0, made, report),
    );
    calls
}

/// The other calls on a world. `sample` has the instances that it will have.
pub unsafe fn in_play<'a>(scene: &'a Scene, sample: &World) -> Vec<Call<'a>> {
    let mut calls = Vec::new();
    add!(
        calls,
        "",
        |world, out| mm_world_step(world),
        mm_world_advance(world, 3, MM_UNLIMITED, out.number(0)),
        mm_world_reset(world, 5),
        mm_world_begin(world),
        mm_world_commit(world),
        mm_world_undo(world),
        mm_world_snapshot(world, out.room(), ROOM.into(), out.number(0)),
        mm_world_restore(world, scene.snapshot.as_ptr().cast(), scene.snapshot.len() as u64),
        mm_world_parked(world, out.room(), ITEMS, STRIDE, out.number(0)),
        mm_world_forget(world, c"zots".as_ptr(), MM_NUL_TERMINATED, out.number(0)),
        mm_world_forget_all(world),
        mm_world_clear_totals(world),
        mm_world_poll_events(world, out.room(), ITEMS, STRIDE, out.number(0)),
        mm_world_mute_events(world, 1),
        mm_world_dropped_events(world, out.number(0)),
        mm_world_faults(world, out.number(0)),
        mm_world_clear_faults(world),
        mm_world_refusal(world, out.room(), STRIDE),
        mm_world_options(world, out.room(), size_of::<mm_options>() as u32),
        mm_world_step_number(world, out.number(0)),
        mm_world_ended(world, out.number(0)),
        mm_world_hash(world, out.number(0)),
        mm_world_is_native(world, out.number(0)),
    );
    for info in &scene.nodes {
        let instance = sample.instances(info.instance_pool).first().copied().unwrap_or(MM_NO_INSTANCE);
        on_any_node(&mut calls, info, instance);
        if info.modifiers & MM_MODIFIER_USER != 0 {
            on_button(&mut calls, info, instance, arguments(scene, sample, info.node));
        }
        if info.definition.length > 0 {
            let member =
                scene.nodes.iter().find(|it| it.instance_pool == info.node && it.kind == MM_KIND_POOL);
            let oldest = sample.instances(info.node).first().copied().unwrap_or(MM_NO_INSTANCE);
            on_instance_pool(&mut calls, info, [instance, oldest], member.map_or(MM_NO_NODE, |it| it.node));
        }
    }
    calls
}

unsafe fn path(info: &mm_node_info) -> std::borrow::Cow<'_, str> {
    std::ffi::CStr::from_ptr(info.path.data).to_string_lossy()
}

unsafe fn arguments(scene: &Scene, sample: &World, node: mm_node) -> Vec<mm_argument> {
    let parameters = list(|all, capacity, stride, count| {
        mm_program_parameters(scene.program.0, node, all, capacity, stride, count)
    });
    let argument = |it: mm_parameter| mm_argument {
        number: it.max.min(it.min.saturating_add(2)),
        instance: sample.instances(it.pool).first().copied().unwrap_or(MM_NO_INSTANCE),
    };
    parameters.into_iter().map(argument).collect()
}

unsafe fn on_any_node<'a>(calls: &mut Vec<Call<'a>>, info: &'a mm_node_info, instance: mm_instance) {
    let (node, big) = (info.node, mm_big { mantissa: 1.15, exponent: 1, rest: 0.0 });
    add!(
        calls,
        path(info),
        |world, out| mm_world_watch(world, node),
        mm_world_unwatch(world, node),
        mm_world_reserve(world, node, 100),
        mm_world_set(world, node, instance, 12),
        mm_world_add(world, node, instance, 1),
        mm_world_set_big(world, node, instance, &big),
        mm_world_add_big(world, node, instance, &big),
        mm_world_find(world, info.path.data, MM_NUL_TERMINATED, out.number(0), out.number(1)),
        mm_world_get(world, node, instance, out.number(0)),
        mm_world_get_real(world, node, instance, out.number(0)),
        mm_world_get_big(world, node, instance, out.room()),
        mm_world_get_choice(world, node, instance, out.room(), ROOM.into(), out.number(0)),
        mm_world_get_capacity(world, node, instance, out.number(0)),
        mm_world_get_capacity_big(world, node, instance, out.room()),
        mm_world_get_many(world, &node, &instance, 1, out.room(), 8),
        mm_world_get_all(world, node, out.room(), ITEMS, 8, out.number(0)),
        mm_world_total(world, node, MM_PERIOD_LAST_STEP, out.room(), STRIDE),
        mm_world_totals(world, node, MM_PERIOD_RUNNING, out.room(), ITEMS, STRIDE, out.number(0)),
    );
}

unsafe fn on_button(
    calls: &mut Vec<Call<'_>>,
    info: &mm_node_info,
    instance: mm_instance,
    arguments: Vec<mm_argument>,
) {
    let (node, count, mut all) =
        (info.node, arguments.len() as u32, [mm_argument { number: 0, instance: 0 }; 40]);
    all[..arguments.len()].copy_from_slice(&arguments);
    add!(
        calls,
        path(info),
        |world, out| mm_world_activate(world, node, instance),
        mm_world_can_fire(world, node, instance, out.number(0)),
        mm_world_fire(world, node, instance, 1, out.number(0)),
        mm_world_can_fire_with(world, node, instance, all.as_ptr(), count, out.number(0)),
        mm_world_fire_with(world, node, instance, all.as_ptr(), count, 3, out.number(0)),
        mm_world_fire_with(world, node, instance, all.as_ptr(), 40, 1, out.number(0)),
        mm_world_count_firings(world, node, instance, all.as_ptr(), count, 6, out.number(0)),
        mm_world_steps_until(
            world,
            node,
            instance,
            all.as_ptr(),
            count,
            3,
            MM_UNLIMITED,
            out.number(0),
            out.number(1)
        ),
        mm_world_quote(
            world,
            node,
            instance,
            all.as_ptr(),
            count,
            3,
            out.number(0),
            out.room(),
            ITEMS,
            STRIDE,
            out.number(1)
        ),
    );
}

unsafe fn on_instance_pool(
    calls: &mut Vec<Call<'_>>,
    info: &mm_node_info,
    [outer, oldest]: [mm_instance; 2],
    member: mm_node,
) {
    let (pool, amount_big) = (info.node, mm_big { mantissa: 0.0, exponent: 0, rest: 0.0 });
    let first = mm_first { member, amount: 2, amount_big };
    add!(
        calls,
        path(info),
        |world, out| mm_world_spawn(world, pool, outer, 7, out.number(0)),
        mm_world_spawn_with(world, pool, outer, 7, &first, 1, out.number(0)),
        mm_world_despawn(world, oldest),
        mm_world_instances(world, pool, outer, out.room(), ITEMS, 8, out.number(0)),
        mm_world_set_tag(world, oldest, 9),
        mm_world_get_tag(world, oldest, out.number(0)),
        mm_world_find_tag(world, pool, 1, out.number(0)),
        mm_world_instance_number(world, oldest, out.number(0)),
        mm_world_outer_instance(world, oldest, out.number(0)),
    );
}

/// A run long enough for `advance` to skip, and for a long delay to outgrow its first room.
pub unsafe fn waiting(button: mm_node) -> Vec<Call<'static>> {
    let mut calls = Vec::new();
    add!(
        calls,
        "a long time",
        |world, out| mm_world_advance(world, 150, MM_UNLIMITED, out.number(0)),
        mm_world_steps_until(world, button, 0, null(), 0, 150, MM_UNLIMITED, out.number(0), out.number(1)),
        mm_world_fire(world, button, 0, 5000, out.number(0)),
    );
    calls
}

/// The calls on a world's program, which keeps the lists that it has made.
pub unsafe fn on_programs(node: mm_node) -> Vec<Call<'static>> {
    let (mut calls, of) = (Vec::new(), |world: *mut mm_world| mm_world_program(world));
    add!(
        calls,
        "",
        |world, out| mm_program_nodes(of(world), out.room(), ITEMS, STRIDE, out.number(0)),
        mm_program_node(of(world), node, out.room(), STRIDE),
        mm_program_members(of(world), node, out.room(), ITEMS, STRIDE, out.number(0)),
        mm_program_keys(of(world), node, out.room(), ITEMS, STRIDE, out.number(0)),
        mm_program_parameters(of(world), node, out.room(), ITEMS, STRIDE, out.number(0)),
        mm_program_path(of(world), node, out.room(), ROOM.into(), out.number(0)),
        mm_program_message(of(world), node, 0, out.room(), ROOM.into(), out.number(0)),
    );
    calls
}
