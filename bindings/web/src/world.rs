//! A world's life, its time, its transactions and its events.

use std::collections::HashMap;

use micromach::{Event, EventKind, Faults, Instance, Node, Options, Policy, Target, World};
use wasm_bindgen::prelude::*;

use crate::amounts::Exact;
use crate::describe;
use crate::host::{Failure, Object, Outcome, list, record, settle, variant};
use crate::program::{CoreProgram, unknown};

#[wasm_bindgen]
pub struct CoreWorld {
    pub(crate) world: World,
    /// The paths that reloads have taken away, for the events that still name them.
    pub(crate) former_paths: HashMap<Node, String>,
}

/// An instance of 0 is none.
pub fn target(node: u64, instance: u64) -> Target {
    Target { node: Node::from_bits(node), instance: Instance::from_bits(instance) }
}

impl From<World> for CoreWorld {
    fn from(world: World) -> Self {
        Self { world, former_paths: HashMap::new() }
    }
}

impl CoreWorld {
    #[inline]
    pub(crate) fn read<T: Default>(&self, call: impl FnOnce(&World) -> Outcome<T>) -> T {
        settle(self.world.program(), call(&self.world))
    }

    #[inline]
    pub(crate) fn change<T: Default>(&mut self, call: impl FnOnce(&mut World) -> Outcome<T>) -> T {
        let outcome = call(&mut self.world);
        settle(self.world.program(), outcome)
    }

    fn describe(&self, event: Event) -> JsValue {
        let program = self.world.program();
        let path = program.path(event.node).map(|it| it.to_string());
        let record: Object = record! {
            type: variant(event.kind),
            step: Exact::whole(event.step),
            path: path.or_else(|| self.former_paths.get(&event.node).cloned()),
            instance: event.instance.map(Instance::to_bits),
            tag: event.tag,
        }
        .unchecked_into();
        match event.kind {
            EventKind::Changed { old, new } => {
                // What is not a whole pool may lie beyond these, and is then given as one of them.
                let is_whole =
                    program.node(event.node).is_some_and(|it| it.kind().is_some() && !it.is_real());
                let known =
                    |it: i64| (is_whole || it.unsigned_abs() < i64::MAX as u64).then(|| Exact::whole(it));
                record.set("previous", known(old).into());
                record.set("value", known(new).into());
            }
            EventKind::AssertionFailed { nth } => {
                record.set("message", program.assertion(event.node, nth).map(|it| it.message()).into());
            }
            EventKind::EndReached => {
                let end = program.ends().find(|it| it.handle() == event.node);
                record.set("message", end.map(|it| it.message()).into());
            }
            EventKind::Fault(faults) => record.set("faults", fault_names(faults)),
            _ => {}
        }
        record.into()
    }
}

#[wasm_bindgen]
impl CoreWorld {
    pub fn start(
        program: &CoreProgram,
        seed: u64,
        is_ordered: bool,
        memory_budget: Option<u64>,
        event_capacity: Option<u32>,
    ) -> Option<Self> {
        let mut options = Options::default().seed(seed);
        options.policy = if is_ordered { Policy::Ordered } else { Policy::Fair };
        options.memory_budget = memory_budget.unwrap_or(options.memory_budget);
        options.event_capacity = event_capacity.map_or(options.event_capacity, |it| it as usize);
        settle(&program.0, World::new(&program.0, options).map(|it| Some(it.into())).map_err(Failure::Core))
    }

    pub fn fork(&self) -> Option<Self> {
        self.read(|world| {
            Ok(Some(Self { world: world.try_clone()?, former_paths: self.former_paths.clone() }))
        })
    }

    pub fn handle(&self, path: &str) -> u64 {
        self.read(|world| {
            Ok(world.program().find(path).ok_or_else(|| unknown(world.program(), path))?.to_bits())
        })
    }

    pub fn reset(&mut self, seed: u64) {
        self.change(|world| Ok(world.reset(seed)?));
    }

    pub fn options(&self) -> JsValue {
        let options = self.world.options();
        record! {
            seed: options.seed,
            policy: variant(options.policy),
            memoryBudget: Exact::whole(options.memory_budget),
            eventCapacity: options.event_capacity,
        }
    }

    pub fn step(&mut self) {
        self.change(|world| Ok(world.step()?));
    }

    /// A work of infinity is the most.
    pub fn advance(&mut self, steps: f64, work: f64) -> f64 {
        self.change(|world| Ok(world.advance(steps as u64, work as u64)? as f64))
    }

    pub fn step_number(&self) -> JsValue {
        Exact::whole(self.world.step_number()).into()
    }

    pub fn ended(&self) -> JsValue {
        self.world.ended().map(describe::assertion).into()
    }

    pub fn begin(&mut self) {
        self.change(|world| Ok(world.begin()?));
    }

    pub fn commit(&mut self) {
        self.change(|world| Ok(world.commit()?));
    }

    pub fn undo(&mut self) {
        self.change(|world| Ok(world.undo()?));
    }

    pub fn watch(&mut self, node: u64) {
        self.change(|world| Ok(world.watch(Node::from_bits(node))?));
    }

    /// It takes a path, which the model may have lost.
    pub fn unwatch(&mut self, path: &str) {
        self.world.unwatch(Node::from_path(path));
    }

    pub fn poll(&mut self) -> JsValue {
        self.world.poll_event().map(|event| self.describe(event)).into()
    }

    pub fn dropped_events(&self) -> f64 {
        self.world.dropped_events() as f64
    }

    pub fn mute_events(&mut self, is_muted: bool) {
        self.world.mute_events(is_muted);
    }

    pub fn faults(&self) -> JsValue {
        fault_names(self.world.faults())
    }

    pub fn clear_faults(&mut self) {
        self.world.clear_faults();
    }
}

fn fault_names(faults: Faults) -> JsValue {
    list(faults.iter_names().map(|(name, _)| name.to_ascii_lowercase()))
}
