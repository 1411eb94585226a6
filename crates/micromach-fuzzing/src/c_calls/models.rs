//! Random models, each compiled once: compiling would take most of a run's time.

use std::ptr::{null, null_mut};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicPtr, Ordering};

use micromach::NodeInfo;
use micromach_ffi::*;
use micromach_testkit::{Case, Shape};

const COUNT: usize = 512;

pub(super) struct Model {
    /// Atomic only so that a static can hold it. It is never freed.
    program: AtomicPtr<mm_program>,
    /// Those of its nodes, `let`s, assertions and `end`s.
    pub handles: Vec<mm_node>,
    pub instance_pools: Vec<mm_node>,
    pub paths: Vec<String>,
    /// Whether it may have tables, actions and real pools.
    pub is_game: bool,
}

pub(super) fn source(text: &[u8]) -> mm_source {
    mm_source { name: null(), bytes: text.as_ptr().cast(), name_length: 0, size: text.len() as u64 }
}

impl Model {
    pub fn numbered(number: u16, is_game: bool) -> &'static Self {
        static MODELS: [OnceLock<Model>; 2 * COUNT] = [const { OnceLock::new() }; 2 * COUNT];
        let index = usize::from(number) % COUNT;
        MODELS[2 * index + usize::from(is_game)].get_or_init(|| Self::new(index as u64, is_game))
    }

    fn new(seed: u64, is_game: bool) -> Self {
        let case = Case::new(seed, if is_game { Shape::game(seed) } else { Shape::varied(seed) });
        let file = |(name, text): &(&str, String)| mm_source {
            name: name.as_ptr().cast(),
            name_length: name.len() as u64,
            ..source(text.as_bytes())
        };
        let sources: Vec<_> =
            [source(case.text.as_bytes())].into_iter().chain(case.files.iter().map(file)).collect();
        let mut program = null_mut();
        // SAFETY: the names and texts outlive the call.
        let status =
            unsafe { mm_program_compile(sources.as_ptr(), sources.len() as u32, &mut program, null_mut()) };
        assert_eq!(status, MM_OK);

        let (named, handle) = (&case.program, |node: NodeInfo<'_>| node.handle().to_bits());
        let checks = named.assertions().chain(named.ends()).map(|check| check.handle().to_bits());
        Self {
            program: AtomicPtr::new(program),
            handles: named.nodes().map(handle).chain(checks).collect(),
            instance_pools: named.nodes().filter(|node| node.definition().is_some()).map(handle).collect(),
            paths: named.nodes().map(|node| node.path()).collect(),
            is_game,
        }
    }

    pub fn program(&self) -> *const mm_program {
        self.program.load(Ordering::Relaxed)
    }
}
