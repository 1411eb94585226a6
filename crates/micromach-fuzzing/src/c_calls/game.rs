//! What a game keeps between calls.

use std::ffi::c_void;
use std::ptr::null_mut;

use micromach_ffi::*;

use super::Arguments;
use super::models::Model;
use crate::MEMORY_BUDGET;

pub(super) struct Game {
    /// Live, once the game has started.
    pub world: *mut mm_world,
    /// The model whose names the game uses. After an amendment or a failed reload some are stale.
    pub model: &'static Model,
    pub instances: Vec<mm_instance>,
    pub save: Vec<u8>,
    pub snapshot: Vec<u8>,
    /// Whether a damaged snapshot was taken for whole. That may have changed a tuning pool, which a load puts back.
    pub has_unseen_damage: bool,
    /// The state's hash when the last transaction began.
    pub hash_at_begin: u64,
}

/// `mm_world_save` or `mm_world_snapshot`.
type Writer = unsafe extern "C" fn(*mut mm_world, *mut c_void, u64, *mut u64) -> mm_status;

impl Game {
    pub fn start(arguments: &mut Arguments<'_>, is_game: bool) -> Option<Self> {
        let (model, mut world) = (Model::numbered(arguments.any(), is_game), null_mut());
        let options = mm_options {
            size: size_of::<mm_options>() as u32,
            policy: arguments.below(2),
            seed: arguments.below(4).into(),
            memory_budget: MEMORY_BUDGET >> arguments.below(4),
            event_capacity: arguments.below(40),
            reserved: 0,
        };
        // SAFETY: the program is live, and the other pointers are to locals.
        let status = unsafe { mm_world_new(model.program(), &options, &mut world, null_mut()) };
        assert!([MM_OK, MM_ERROR_OVER_BUDGET].contains(&status));
        let (instances, save, snapshot) = Default::default();
        (status == MM_OK).then_some(Self {
            world,
            model,
            instances,
            save,
            snapshot,
            has_unseen_damage: false,
            hash_at_begin: 0,
        })
    }

    pub fn hash(&self) -> u64 {
        let mut hash = 0;
        // SAFETY: the world is live.
        assert_eq!(unsafe { mm_world_hash(self.world, &mut hash) }, MM_OK);
        hash
    }

    /// Asks for the size, and then for the bytes.
    pub fn bytes_from(&self, write: Writer) -> Vec<u8> {
        let mut size = 0;
        // SAFETY: the world is live, and no room is claimed.
        unsafe { write(self.world, null_mut(), 0, &mut size) };
        let mut bytes = vec![0u8; size as usize];
        // SAFETY: the world is live, and the buffer has that size.
        assert_eq!(unsafe { write(self.world, bytes.as_mut_ptr().cast(), size, &mut size) }, MM_OK);
        bytes
    }

    /// Learns the handles of the instances that are alive.
    pub fn list_instances(&mut self) {
        self.instances.truncate(2);
        for &pool in &self.model.instance_pools {
            let (mut listed, mut count) = ([0; MEMORY_BUDGET as usize / 16], 0);
            let (start, capacity) = (listed.as_mut_ptr(), listed.len() as u32);
            // SAFETY: the world is live, and the array has that capacity.
            if unsafe { mm_world_instances(self.world, pool, 0, start, capacity, 8, &mut count) } == MM_OK {
                self.instances.extend(&listed[..count as usize]);
            }
        }
    }

    /// A damaged snapshot may claim any budget, and calls could then take that much memory by right.
    pub fn has_a_small_budget(&self) -> bool {
        let size = size_of::<mm_options>() as u32;
        let mut options =
            mm_options { size, policy: 0, seed: 0, memory_budget: 0, event_capacity: 0, reserved: 0 };
        // SAFETY: the world is live, and the options have that size.
        assert_eq!(unsafe { mm_world_options(self.world, &mut options, size) }, MM_OK);
        options.memory_budget <= MEMORY_BUDGET
    }

    pub fn check_that_its_save_loads(&self) {
        let (save, hash) = (self.bytes_from(mm_world_save), self.hash());
        // SAFETY: the world is live, and the save has that size.
        let status = unsafe {
            mm_world_commit(self.world);
            mm_world_load(self.world, save.as_ptr().cast(), save.len() as u64, null_mut())
        };
        assert_eq!(status, MM_OK);
        assert!(self.has_unseen_damage || self.hash() == hash, "its own save changed the state");
    }
}

impl Drop for Game {
    fn drop(&mut self) {
        // SAFETY: the world is live or null, and is not used again.
        unsafe { mm_world_free(self.world) };
    }
}
