//! Random models, each compiled once: compiling would take most of a run's time.

use std::ptr::{null, null_mut};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicPtr, Ordering};

use micromach::NodeInfo;
use micromach_ffi::*;
use micromach_testkit::{Shape, compile, model};

const COUNT: usize = 512;

pub(super) struct Model {
    /// Atomic only so that a static can hold it. It is never freed.
    program: AtomicPtr<mm_program>,
    /// Those of its nodes, `let`s, assertions and `end`s.
    pub handles: Vec<mm_node>,
    pub instance_pools: Vec<mm_node>,
    pub paths: Vec<String>,
}

pub(super) fn source(text: &[u8]) -> mm_source {
    mm_source { name: null(), bytes: text.as_ptr().cast(), name_length: 0, size: text.len() as u64 }
}

impl Model {
    pub fn numbered(number: u16) -> &'static Self {
        static MODELS: [OnceLock<Model>; COUNT] = [const { OnceLock::new() }; COUNT];
        let index = usize::from(number) % COUNT;
        MODELS[index].get_or_init(|| Self::new(index as u64))
    }

    fn new(seed: u64) -> Self {
        let (text, mut program) = (model(seed, Shape::varied(seed)), null_mut());
        // SAFETY: the text outlives the call.
        let status = unsafe { mm_program_compile(&source(text.as_bytes()), 1, &mut program, null_mut()) };
        assert_eq!(status, MM_OK);

        let (named, handle) = (compile(&text), |node: NodeInfo<'_>| node.handle().to_bits());
        let checks = named.assertions().chain(named.ends()).map(|check| check.handle().to_bits());
        Self {
            program: AtomicPtr::new(program),
            handles: named.nodes().map(handle).chain(checks).collect(),
            instance_pools: named.nodes().filter(|node| node.definition().is_some()).map(handle).collect(),
            paths: named.nodes().map(|node| node.path()).collect(),
        }
    }

    pub fn program(&self) -> *const mm_program {
        self.program.load(Ordering::Relaxed)
    }
}
