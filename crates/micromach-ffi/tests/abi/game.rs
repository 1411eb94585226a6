//! A world as a game holds it.

use std::ffi::CStr;
use std::ptr::null_mut;

use micromach_ffi::*;

/// A table that any model may name.
const ITEMS: &[u8] = b"item,price\nore,2\nrope,4";

pub struct Game {
    pub world: *mut mm_world,
    pub nodes: Vec<mm_node_info>,
}

impl Game {
    pub fn start(model: &[u8], policy: u32) -> Self {
        let sources = [(c"test.mm", model), (c"items.csv", ITEMS)].map(|(name, bytes)| mm_source {
            name: name.as_ptr(),
            bytes: bytes.as_ptr().cast(),
            name_length: MM_NUL_TERMINATED,
            size: bytes.len() as u64,
        });
        let (mut program, mut world, mut count) = (null_mut(), null_mut(), 0);
        // SAFETY: every pointer is to a local or a live owner, and zeros are valid in these structs.
        unsafe {
            let mut options: mm_options = std::mem::zeroed();
            assert_eq!(mm_options_init(&mut options, size_of::<mm_options>() as u32), MM_OK);
            options.policy = policy;
            assert_eq!(mm_program_compile(sources.as_ptr(), 2, &mut program, null_mut()), MM_OK);
            assert_eq!(mm_world_new(program, &options, &mut world, null_mut()), MM_OK);
            mm_program_nodes(program, null_mut(), 0, 0, &mut count);
            let (mut nodes, stride) = (vec![std::mem::zeroed(); count as usize], size_of::<mm_node_info>());
            assert_eq!(
                mm_program_nodes(program, nodes.as_mut_ptr(), count, stride as u32, &mut count),
                MM_OK
            );
            mm_program_free(program);
            Self { world, nodes }
        }
    }

    pub fn error(&self) -> String {
        // SAFETY: the world is live, and its text ends in a zero.
        unsafe { CStr::from_ptr(mm_world_error(self.world, null_mut())) }.to_str().unwrap().to_owned()
    }

    pub fn hash(&self) -> u64 {
        let mut hash = 0;
        // SAFETY: the world is live.
        assert_eq!(unsafe { mm_world_hash(self.world, &mut hash) }, MM_OK);
        hash
    }
}

impl Drop for Game {
    fn drop(&mut self) {
        // SAFETY: the world is live, and is freed once.
        unsafe { mm_world_free(self.world) }
    }
}

pub fn node(path: &str) -> mm_node {
    // SAFETY: the text has this length.
    unsafe { mm_node_from_path(path.as_ptr().cast(), path.len() as u64) }
}
