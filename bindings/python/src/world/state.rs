//! What a `World` holds: the library's world, and what that cannot take along into a pickle or through a reload.

use micromach::tooling::watching;
use micromach::{Amount, Argument, Error, Faults, Node, NodeInfo, Target};
use pyo3::prelude::*;

use super::Instance;
use crate::errors::{self, ArgumentError};
use crate::program::{self, Program};
use crate::{numbers, records};

pub struct State {
    pub world: micromach::World,
    pub program: Py<Program>,
    /// Events that have been polled and not handed out. They come before those in the world's queue.
    pub events: Vec<Py<PyAny>>,
    /// What the world that was pickled had, besides this one's own.
    pub faults: Faults,
    pub dropped_events: u64,
    pub is_muted: bool,
}

/// The save has what is parked, and the snapshot the totals and the instances' handles.
#[derive(FromPyObject, IntoPyObject)]
#[pyo3(from_item_all)]
pub struct Pickle {
    program: Py<Program>,
    save: Vec<u8>,
    snapshot: Vec<u8>,
    memory_budget: u64,
    event_capacity: usize,
    watches: Vec<u64>,
    events: Vec<Py<PyAny>>,
    faults: u32,
    dropped_events: u64,
    is_muted: bool,
}

impl State {
    pub fn new(world: micromach::World, program: Py<Program>) -> Self {
        Self {
            world,
            program,
            events: Vec::new(),
            faults: Faults::empty(),
            dropped_events: 0,
            is_muted: false,
        }
    }

    /// Makes a call on the world, whose error becomes an exception.
    pub fn call<T>(&mut self, call: impl FnOnce(&mut micromach::World) -> Result<T, Error>) -> PyResult<T> {
        call(&mut self.world).map_err(|error| self.error(error))
    }

    pub fn error(&self, error: Error) -> PyErr {
        errors::of_world(self.world.program(), error)
    }

    /// A node for all instances at once.
    pub fn node(&self, path: &str) -> PyResult<Node> {
        Ok(program::find(self.world.program(), path)?.handle())
    }

    /// A node in this instance, or in the one that its path names.
    pub fn target(&self, path: &str, instance: Option<Instance>) -> PyResult<Target> {
        match instance {
            Some(instance) => Ok(self.node(path)?.of(instance.0)),
            None => {
                self.world.locate(path).map_err(|error| errors::of_path(self.world.program(), path, error))
            }
        }
    }

    pub fn info(&self, node: Node) -> PyResult<NodeInfo<'_>> {
        self.world.program().node(node).ok_or_else(|| self.error(Error::UnknownNode(node)))
    }

    /// A node that is to be fired, and its arguments.
    pub fn button(
        &self,
        path: &str,
        instance: Option<Instance>,
        given: &[Bound<'_, PyAny>],
    ) -> PyResult<(Target, Vec<Argument>)> {
        let target = self.target(path, instance)?;
        let argument = |(index, it): (usize, &Bound<'_, PyAny>)| {
            let argument = it
                .cast::<Instance>()
                .map(|it| it.get().0.into())
                .or_else(|_| it.extract().map(Argument::Whole));
            argument.map_err(|_| self.error(Error::BadArgument { node: target.node, index }))
        };
        Ok((target, given.iter().enumerate().map(argument).collect::<PyResult<_>>()?))
    }

    /// The first value of a member of `pool`. A choice is given its key.
    pub fn first_value(
        &self,
        pool: Node,
        member: &str,
        value: &Bound<'_, PyAny>,
    ) -> PyResult<(Node, Amount)> {
        let member = program::find(self.world.program(), &format!("{}.{member}", self.info(pool)?.path()))?;
        let amount = match value.extract::<&str>() {
            Ok(key) if member.keys().len() > 0 => {
                let refuse = || ArgumentError::new_err(format!("`{}` has no key `{key}`", member.path()));
                Amount::Whole(member.keys().position(|known| known == key).ok_or_else(refuse)? as i64)
            }
            _ => numbers::for_pool(value, member)?,
        };
        Ok((member.handle(), amount))
    }

    /// Moves the waiting events to [`Self::events`], while their program can still name them.
    pub fn poll(&mut self, py: Python<'_>, former: Option<&micromach::Program>) -> PyResult<()> {
        while let Some(event) = self.world.poll_event() {
            self.events.push(records::event(py, self.world.program(), former, event)?.unbind());
        }
        Ok(())
    }

    /// Follows a call that has emptied the world's queue.
    pub fn clear_events(&mut self) {
        (self.events, self.dropped_events) = (Vec::new(), 0);
    }

    pub fn snapshot(&mut self) -> PyResult<Vec<u8>> {
        let mut bytes = vec![0; self.world.snapshot_size()];
        let size = self.call(|world| world.snapshot(&mut bytes))?;
        bytes.truncate(size);
        Ok(bytes)
    }

    pub fn copy(&mut self, py: Python<'_>) -> PyResult<Self> {
        let (world, events) =
            (self.call(|world| world.try_clone())?, self.events.iter().map(|it| it.clone_ref(py)).collect());
        Ok(Self { world, events, program: self.program.clone_ref(py), ..*self })
    }

    pub fn into_pickle(mut self, py: Python<'_>) -> PyResult<Pickle> {
        self.poll(py, None)?;
        Ok(Pickle {
            save: self.call(|world| world.save())?,
            snapshot: self.snapshot()?,
            memory_budget: self.world.options().memory_budget,
            event_capacity: self.world.options().event_capacity,
            watches: watching::watched(&self.world).map(Node::to_bits).collect(),
            faults: (self.faults | self.world.faults()).bits(),
            dropped_events: self.dropped_events + self.world.dropped_events(),
            is_muted: self.is_muted,
            program: self.program,
            events: self.events,
        })
    }

    pub fn from_pickle(pickle: Pickle) -> PyResult<Self> {
        let Pickle { program, events, dropped_events, is_muted, .. } = pickle;
        let model = &program.get().inner;
        let open = || {
            let (mut world, _) = micromach::World::from_save_with_budget(
                model,
                &pickle.save,
                pickle.event_capacity,
                pickle.memory_budget,
            )?;
            watching::watch_all(&mut world, pickle.watches.iter().copied().map(Node::from_bits))?;
            world.restore(&pickle.snapshot)?;
            world.clear_faults();
            world.mute_events(is_muted);
            Ok(world)
        };
        let world = open().map_err(|error| errors::of_world(model, error))?;
        Ok(Self {
            world,
            program,
            events,
            faults: Faults::from_bits_truncate(pickle.faults),
            dropped_events,
            is_muted,
        })
    }
}
