//! Programs and worlds as a game holds them.

use std::collections::BTreeMap;
use std::ffi::{CStr, c_void};
use std::mem::zeroed;
use std::ptr::null_mut;

use micromach_ffi::*;

/// So few that most calls leave a backlog.
pub const EVENT_CAPACITY: u32 = 6;

pub struct Program(pub *mut mm_program);
pub struct World(pub *mut mm_world);

/// The instances of each pool and the watched values of the top level, as a game learns them from events.
pub type Picture = BTreeMap<(mm_node, mm_instance), i64>;

#[track_caller]
pub fn ok(status: mm_status) {
    assert_eq!(status, MM_OK);
}

/// What a call lists, given a place, its capacity and stride, and where to put the count.
pub unsafe fn list<T: Copy>(call: impl Fn(*mut T, u32, u32, *mut u32) -> mm_status) -> Vec<T> {
    let mut count = 0;
    call(null_mut(), 0, 0, &mut count);
    let mut items = vec![zeroed(); count as usize];
    call(items.as_mut_ptr(), count, size_of::<T>() as u32, &mut count);
    items
}

pub fn options(policy: u32) -> mm_options {
    let size = size_of::<mm_options>() as u32;
    mm_options { size, policy, seed: 1, memory_budget: 1 << 16, event_capacity: EVENT_CAPACITY, reserved: 0 }
}

impl Program {
    /// `files` has the name and the text of each.
    pub unsafe fn compile(files: &[(&str, &str)]) -> Self {
        let source = |(name, text): &(&str, &str)| mm_source {
            name: name.as_ptr().cast(),
            bytes: text.as_ptr().cast(),
            name_length: name.len() as u64,
            size: text.len() as u64,
        };
        let (sources, mut program, mut report) =
            (Vec::from_iter(files.iter().map(source)), null_mut(), null_mut());
        let status = mm_program_compile(sources.as_ptr(), sources.len() as u32, &mut program, &mut report);
        assert_eq!(status, MM_OK, "{}", CStr::from_ptr(mm_report_text(report, null_mut())).to_string_lossy());
        mm_report_free(report);
        Self(program)
    }

    pub unsafe fn holders(&self) -> impl Iterator<Item = mm_node> {
        self.nodes()
            .into_iter()
            .filter(|it| matches!(it.kind, MM_KIND_POOL | MM_KIND_DELAY))
            .map(|it| it.node)
    }

    pub unsafe fn with_all_totals(&self) -> Self {
        let (pools, mut counting) = (Vec::from_iter(self.holders()), null_mut());
        ok(mm_program_with_totals(self.0, pools.as_ptr(), pools.len() as u32, &mut counting, null_mut()));
        Self(counting)
    }

    pub unsafe fn nodes(&self) -> Vec<mm_node_info> {
        list(|nodes, capacity, stride, count| mm_program_nodes(self.0, nodes, capacity, stride, count))
    }

    pub unsafe fn start(&self, policy: u32) -> World {
        let mut world = null_mut();
        ok(mm_world_new(self.0, &options(policy), &mut world, null_mut()));
        World(world)
    }

    pub unsafe fn open(&self, save: &[u8]) -> World {
        let (mut world, size, budget) = (null_mut(), save.len() as u64, options(0).memory_budget);
        ok(mm_world_from_save(
            self.0,
            save.as_ptr().cast(),
            size,
            budget,
            EVENT_CAPACITY,
            &mut world,
            null_mut(),
        ));
        World(world)
    }
}

impl World {
    pub unsafe fn save(&self) -> Vec<u8> {
        self.bytes(mm_world_save)
    }

    pub unsafe fn snapshot(&self) -> Vec<u8> {
        self.bytes(mm_world_snapshot)
    }

    unsafe fn bytes(
        &self,
        copy: unsafe extern "C" fn(*mut mm_world, *mut c_void, u64, *mut u64) -> mm_status,
    ) -> Vec<u8> {
        let (mut bytes, mut size) = (vec![0; 1 << 14], 0);
        while let status @ 1.. = copy(self.0, bytes.as_mut_ptr().cast(), bytes.len() as u64, &mut size) {
            assert_eq!(status, MM_ERROR_BUFFER_TOO_SMALL, "{}", self.error());
            bytes = vec![0; size as usize];
        }
        bytes[..size as usize].to_vec()
    }

    pub unsafe fn number(&self, read: unsafe extern "C" fn(*mut mm_world, *mut u64) -> mm_status) -> u64 {
        let mut number = 0;
        ok(read(self.0, &mut number));
        number
    }

    pub unsafe fn error(&self) -> String {
        CStr::from_ptr(mm_world_error(self.0, null_mut())).to_string_lossy().into_owned()
    }

    pub unsafe fn instances(&self, pool: mm_node) -> Vec<mm_instance> {
        list(|all, capacity, stride, count| mm_world_instances(self.0, pool, 0, all, capacity, stride, count))
    }

    pub unsafe fn events(&self) -> Vec<mm_event> {
        let next = || {
            let (mut event, mut count) = (mm_event::default(), 0);
            ok(mm_world_poll_events(self.0, &mut event, 1, size_of::<mm_event>() as u32, &mut count));
            (count == 1).then_some(event)
        };
        std::iter::from_fn(next).collect()
    }

    /// Polls to the end, and applies each event.
    pub unsafe fn update(&self, picture: &mut Picture) {
        for mm_event { kind, node, instance, new_value, .. } in self.events() {
            match kind {
                MM_EVENT_BEGAN => assert_eq!(picture.insert((node, instance), 0), None),
                MM_EVENT_ENDED => assert_eq!(picture.remove(&(node, instance)), Some(0)),
                MM_EVENT_CHANGED if instance == MM_NO_INSTANCE => {
                    _ = picture.insert((node, instance), new_value)
                }
                _ => {}
            }
        }
    }
}

impl Drop for Program {
    fn drop(&mut self) {
        // SAFETY: it is live, and is freed once.
        unsafe { mm_program_free(self.0) }
    }
}

impl Drop for World {
    fn drop(&mut self) {
        // SAFETY: it is live, and is freed once.
        unsafe { mm_world_free(self.0) }
    }
}
