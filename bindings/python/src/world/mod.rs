//! `World`.

mod instance;
mod state;

use std::sync::{Mutex, TryLockError};

use micromach::tooling::{reading, skipping};
use micromach::{Amount, Error, Faults, Node, Options, Period, Policy, Wait};
use micromach_tasks::words;
use pyo3::prelude::*;
use pyo3::types::{PyFrozenSet, PyMapping, PyTuple};

pub use self::instance::Instance;
use self::state::{Pickle, State};
use crate::errors::{self, PanicError, StateError, choose, guard};
use crate::program::Program;
use crate::records::{self, Record, Records};
use crate::{numbers, signals};

/// A running economy. One thread at a time may use it.
///
/// A path may name an instance by its number, as `towers[2].xp` does. Or else `instance` is the one that is meant.
#[pyclass(frozen, mapping, module = "micromach")]
pub struct World(Mutex<State>);

#[pyfunction]
pub fn unpickle_world(pickle: Pickle) -> PyResult<World> {
    guard(|| Ok(State::from_pickle(pickle)?.into()))
}

pub fn policy(name: &str) -> PyResult<Policy> {
    choose("policy", name, &[Policy::Fair, Policy::Ordered], words::policy)
}

fn period(name: &str) -> PyResult<Period> {
    let all =
        [(Period::Running, "running"), (Period::LastStep, "last_step"), (Period::LastFiring, "last_firing")];
    Ok(choose("period", name, &all, |(_, name)| name)?.0)
}

impl From<State> for World {
    fn from(state: State) -> Self {
        Self(Mutex::new(state))
    }
}

impl World {
    /// To wait for the lock could be for ever, in a signal's handler or after a fork.
    fn with<T>(&self, call: impl FnOnce(&mut State) -> PyResult<T>) -> PyResult<T> {
        guard(|| match self.0.try_lock() {
            Ok(mut state) => call(&mut state),
            Err(TryLockError::WouldBlock) => {
                Err(StateError::new_err("the world is busy with another call; give each thread its own copy"))
            }
            Err(TryLockError::Poisoned(_)) => {
                Err(PanicError::new_err("a bug has broken this world; open its last save in a new one"))
            }
        })
    }

    fn call<T>(&self, call: impl FnOnce(&mut micromach::World) -> Result<T, Error>) -> PyResult<T> {
        self.with(|it| it.call(call))
    }
}

#[pymethods]
impl World {
    #[new]
    #[pyo3(signature = (program, *, seed = 0, policy = "fair", memory_budget = None, event_capacity = None))]
    fn new(
        program: Py<Program>,
        seed: u64,
        policy: &str,
        memory_budget: Option<u64>,
        event_capacity: Option<usize>,
    ) -> PyResult<Self> {
        let mut options = Options::default().seed(seed).policy(self::policy(policy)?);
        options.memory_budget = memory_budget.unwrap_or(options.memory_budget);
        options.event_capacity = event_capacity.unwrap_or(options.event_capacity);
        let model = &program.get().inner;
        let world =
            guard(|| micromach::World::new(model, options).map_err(|error| errors::of_world(model, error)))?;
        Ok(State::new(world, program).into())
    }

    /// Starts a world from a save. Also gives how the save had to change to fit the program.
    #[staticmethod]
    #[pyo3(signature = (program, save, *, memory_budget = None, event_capacity = None))]
    fn from_save<'py>(
        program: Bound<'py, Program>,
        save: &[u8],
        memory_budget: Option<u64>,
        event_capacity: Option<usize>,
    ) -> PyResult<(Self, Bound<'py, PyTuple>)> {
        guard(|| {
            let (model, capacity) =
                (&program.get().inner, event_capacity.unwrap_or(Options::default().event_capacity));
            let opened = match memory_budget {
                Some(budget) => micromach::World::from_save_with_budget(model, save, capacity, budget),
                None => micromach::World::from_save(model, save, capacity),
            };
            let (world, report) = opened.map_err(|error| errors::of_world(model, error))?;
            Ok((State::new(world, program.clone().unbind()).into(), records::report(program.py(), &report)?))
        })
    }

    /// The program that it runs.
    #[getter]
    fn program(&self, py: Python<'_>) -> PyResult<Py<Program>> {
        self.with(|it| Ok(it.program.clone_ref(py)))
    }

    /// What all its randomness depends on.
    #[getter]
    fn seed(&self) -> PyResult<u64> {
        self.call(|world| Ok(world.options().seed))
    }

    /// How it settles competition.
    #[getter(policy)]
    fn policy_name(&self) -> PyResult<&'static str> {
        self.call(|world| Ok(words::policy(world.options().policy)))
    }

    /// How many steps have been taken.
    #[getter]
    fn step_number(&self) -> PyResult<u64> {
        self.call(|world| Ok(world.step_number()))
    }

    /// The `end` that is true, if any.
    #[getter]
    fn ended<'py>(&self, py: Python<'py>) -> PyResult<Option<Bound<'py, PyAny>>> {
        self.with(|it| it.world.ended().map(|end| records::assertion(py, end)).transpose())
    }

    /// A hash of the state, which is the same on every platform.
    fn state_hash(&self) -> PyResult<u64> {
        self.call(|world| Ok(world.state_hash()))
    }

    /// Goes back to the first state, with this seed or else the same. Watches stay.
    #[pyo3(signature = (seed = None))]
    fn reset(&self, seed: Option<u64>) -> PyResult<()> {
        self.with(|it| {
            it.call(|world| world.reset(seed.unwrap_or(world.options().seed)))?;
            it.clear_events();
            it.faults = Faults::empty();
            Ok(())
        })
    }

    /// Takes so many steps one by one, and gives how many it took before an `end`.
    #[pyo3(signature = (steps = 1))]
    fn step(&self, py: Python<'_>, steps: u64) -> PyResult<u64> {
        let take = |world: &mut micromach::World, is_stopped: &dyn Fn(u64) -> bool| {
            let mut taken = 0;
            while taken < steps && world.ended().is_none() && !is_stopped(skipping::work_of_a_step(world)) {
                world.step()?;
                taken += 1;
            }
            Ok(taken)
        };
        self.with(|it| {
            // To take the GIL back from a busy thread would cost far more than one step.
            let world = &mut it.world;
            let taken = if steps == 1 {
                take(world, &|_| false)
            } else {
                signals::in_place(py, |stop| take(world, stop))?
            };
            taken.map_err(|error| it.error(error))
        })
    }

    /// Reaches the same state as `step`, and skips the steps that it can. Gives how many it took.
    ///
    /// It stops early at an `end`, or once it has used `work`, of which a step costs 1 and 1 for each instance.
    /// Each watched value reports one change.
    #[pyo3(signature = (steps, *, work = None))]
    fn advance(&self, py: Python<'_>, steps: u64, work: Option<u64>) -> PyResult<u64> {
        self.with(|it| {
            let (world, work) = (&mut it.world, work.unwrap_or(u64::MAX));
            signals::in_place(py, |stop| skipping::advance_unless(world, steps, work, Some(stop)))?
                .map_err(|error| it.error(error))
        })
    }

    /// The value of a node or `let`. That of a choice is its row's place, from 0.
    #[pyo3(signature = (path, *, instance = None))]
    fn get<'py>(&self, py: Python<'py>, path: &str, instance: Option<Instance>) -> Record<'py> {
        self.with(|it| {
            let target = it.target(path, instance)?;
            numbers::of_value(py, it.call(|world| reading::value(world, target))?)
        })
    }

    /// A member's value in every instance, in the order of `instances`.
    fn get_all<'py>(&self, py: Python<'py>, member: &str) -> PyResult<Vec<Bound<'py, PyAny>>> {
        self.with(|it| {
            let member = it.node(member)?;
            let pool = it.info(member)?.instance_pool();
            let values: Vec<_> = it.call(|world| match pool {
                Some(pool) => {
                    world.instances(pool)?.map(|one| reading::value(world, member.of(one))).collect()
                }
                None => Ok(vec![reading::value(world, member.into())?]),
            })?;
            values.into_iter().map(|value| numbers::of_value(py, value)).collect()
        })
    }

    /// The key of the row that a choice holds.
    #[pyo3(signature = (path, *, instance = None))]
    fn choice(&self, path: &str, instance: Option<Instance>) -> PyResult<String> {
        self.with(|it| {
            let target = it.target(path, instance)?;
            it.call(|world| world.choice(target).map(String::from))
        })
    }

    /// A pool's `max` at present, if it has one.
    #[pyo3(signature = (pool, *, instance = None))]
    fn capacity<'py>(
        &self,
        py: Python<'py>,
        pool: &str,
        instance: Option<Instance>,
    ) -> PyResult<Option<Bound<'py, PyAny>>> {
        self.with(|it| {
            let pool = it.target(pool, instance)?;
            let max = match it.info(pool.node)?.is_real() {
                true => it.call(|world| world.capacity_big(pool))?.map(Amount::Real),
                false => it.call(|world| world.capacity(pool))?.map(Amount::Whole),
            };
            max.map(|max| numbers::of_amount(py, max)).transpose()
        })
    }

    /// Sets a pool's amount.
    #[pyo3(signature = (pool, amount, *, instance = None))]
    fn set(&self, pool: &str, amount: &Bound<'_, PyAny>, instance: Option<Instance>) -> PyResult<()> {
        self.with(|it| {
            let pool = it.target(pool, instance)?;
            match numbers::for_pool(amount, it.info(pool.node)?)? {
                Amount::Whole(whole) => it.call(|world| world.set(pool, whole)),
                Amount::Real(real) => it.call(|world| world.set_big(pool, real)),
            }
        })
    }

    /// Adds to a pool's amount, or takes from it.
    #[pyo3(signature = (pool, change, *, instance = None))]
    fn add(&self, pool: &str, change: &Bound<'_, PyAny>, instance: Option<Instance>) -> PyResult<()> {
        self.with(|it| {
            let pool = it.target(pool, instance)?;
            match numbers::for_pool(change, it.info(pool.node)?)? {
                Amount::Whole(whole) => it.call(|world| world.add(pool, whole)),
                Amount::Real(real) => it.call(|world| world.add_big(pool, real)),
            }
        })
    }

    fn __getitem__<'py>(&self, py: Python<'py>, path: &str) -> Record<'py> {
        self.get(py, path, None)
    }

    fn __setitem__(&self, pool: &str, amount: &Bound<'_, PyAny>) -> PyResult<()> {
        self.set(pool, amount, None)
    }

    /// Asks a `user` node to act in the next step.
    #[pyo3(signature = (node, *, instance = None))]
    fn activate(&self, node: &str, instance: Option<Instance>) -> PyResult<()> {
        self.with(|it| {
            let target = it.target(node, instance)?;
            it.call(|world| world.activate(target))
        })
    }

    /// Fires a `user` node at once, up to so many times. A refusal is a result, and changes nothing.
    #[pyo3(signature = (node, *arguments, times = 1, instance = None))]
    fn fire<'py>(
        &self,
        py: Python<'py>,
        node: &str,
        arguments: Vec<Bound<'py, PyAny>>,
        times: u32,
        instance: Option<Instance>,
    ) -> Record<'py> {
        self.with(|it| {
            let (target, arguments) = it.button(node, instance, &arguments)?;
            let firing = it.call(|world| world.fire_with(target, &arguments, times))?;
            records::new(
                py,
                "Firing",
                (firing.count, records::refusal(py, it.world.program(), firing.refusal)?),
            )
        })
    }

    /// Whether a `user` node would fire now.
    #[pyo3(signature = (node, *arguments, instance = None))]
    fn can_fire(
        &self,
        node: &str,
        arguments: Vec<Bound<'_, PyAny>>,
        instance: Option<Instance>,
    ) -> PyResult<bool> {
        self.with(|it| {
            let (target, arguments) = it.button(node, instance, &arguments)?;
            it.call(|world| Ok(world.can_fire_with(target, &arguments)?.is_none()))
        })
    }

    /// Why a `user` node would not fire now, or `None` if it would.
    #[pyo3(signature = (node, *arguments, instance = None))]
    fn refusal<'py>(
        &self,
        py: Python<'py>,
        node: &str,
        arguments: Vec<Bound<'py, PyAny>>,
        instance: Option<Instance>,
    ) -> Record<'py> {
        self.with(|it| {
            let (target, arguments) = it.button(node, instance, &arguments)?;
            let refusal = it.call(|world| world.can_fire_with(target, &arguments))?;
            records::refusal(py, it.world.program(), refusal)
        })
    }

    /// What so many firings would take and give, whether or not they can be afforded.
    #[pyo3(signature = (node, *arguments, times = 1, instance = None))]
    fn quote<'py>(
        &self,
        py: Python<'py>,
        node: &str,
        arguments: Vec<Bound<'py, PyAny>>,
        times: u32,
        instance: Option<Instance>,
    ) -> Record<'py> {
        self.with(|it| {
            let ((target, arguments), program) =
                (it.button(node, instance, &arguments)?, &it.program.get().inner);
            let quote = it
                .world
                .quote(target, &arguments, times)
                .map_err(|error| errors::of_world(program, error))?;
            records::quote(py, program, &quote)
        })
    }

    /// How many times a `user` node can be fired now, however the dice fall.
    #[pyo3(signature = (node, *arguments, most = None, instance = None))]
    fn count_firings(
        &self,
        node: &str,
        arguments: Vec<Bound<'_, PyAny>>,
        most: Option<u32>,
        instance: Option<Instance>,
    ) -> PyResult<u32> {
        self.with(|it| {
            let (target, arguments) = it.button(node, instance, &arguments)?;
            it.call(|world| world.count_firings(target, &arguments, most.unwrap_or(u32::MAX)))
        })
    }

    /// Looks so many steps ahead for the first after which a `user` node could be fired, if the player only waited.
    ///
    /// `work` is as for `advance`.
    #[pyo3(signature = (node, *arguments, within, work = 1_000_000, instance = None))]
    fn steps_until<'py>(
        &self,
        py: Python<'py>,
        node: &str,
        arguments: Vec<Bound<'py, PyAny>>,
        within: u64,
        work: u64,
        instance: Option<Instance>,
    ) -> Record<'py> {
        self.with(|it| {
            let (target, arguments) = it.button(node, instance, &arguments)?;
            match it.call(|world| world.steps_until(target, &arguments, within, work))? {
                Wait::Steps(steps) => records::new(py, "Wait", (steps, py.None())),
                Wait::MoreThan(steps) => records::new(py, "Wait", (py.None(), steps)),
            }
        })
    }

    /// Begins one instance at once. `values` has first amounts or keys for its members, by their names within it.
    #[pyo3(signature = (pool, values = None, *, tag = 0, instance = None))]
    fn spawn(
        &self,
        pool: &str,
        values: Option<&Bound<'_, PyMapping>>,
        tag: u64,
        instance: Option<Instance>,
    ) -> PyResult<Instance> {
        let values: Vec<(String, Bound<'_, PyAny>)> =
            values.map_or(Ok(Vec::new()), |it| it.items()?.extract())?;
        self.with(|it| {
            let pool = it.target(pool, instance)?;
            let firsts = values.iter().map(|(member, value)| it.first_value(pool.node, member, value));
            let firsts = firsts.collect::<PyResult<Vec<_>>>()?;
            it.call(|world| world.spawn_with(pool, tag, &firsts).map(Instance))
        })
    }

    /// Ends an instance at once, with those inside it.
    fn despawn(&self, instance: Instance) -> PyResult<()> {
        self.call(|world| world.despawn(instance.0))
    }

    /// A pool's instances, oldest first. A nested pool without its outer `instance` gives those of every outer one.
    #[pyo3(signature = (pool, *, instance = None))]
    fn instances(&self, pool: &str, instance: Option<Instance>) -> PyResult<Vec<Instance>> {
        self.with(|it| {
            let pool = it.target(pool, instance)?;
            it.call(|world| Ok(world.instances(pool)?.map(Instance).collect()))
        })
    }

    /// The instance that a path such as `towers[2]` names.
    fn instance(&self, path: &str) -> PyResult<Instance> {
        self.with(|it| {
            let target = it.target(path, None)?;
            target.instance.map(Instance).ok_or_else(|| {
                errors::ArgumentError::new_err(format!("`{path}` names no instance, as `towers[2]` would"))
            })
        })
    }

    /// An instance's number in its pool: the 2 of `towers[2]`.
    fn instance_number(&self, instance: Instance) -> PyResult<u64> {
        self.call(|world| world.instance_number(instance.0))
    }

    /// The instance in which an instance of a nested pool lies.
    fn outer_instance(&self, instance: Instance) -> PyResult<Option<Instance>> {
        self.call(|world| Ok(world.outer_instance(instance.0)?.map(Instance)))
    }

    /// An instance's tag, which is 0 until it is set.
    fn tag(&self, instance: Instance) -> PyResult<u64> {
        self.call(|world| world.tag(instance.0))
    }

    /// Gives an instance a number of your own. It is saved with the instance, and comes with its events.
    fn set_tag(&self, instance: Instance, tag: u64) -> PyResult<()> {
        self.call(|world| world.set_tag(instance.0, tag))
    }

    /// A pool's oldest instance with this tag.
    fn find_tag(&self, pool: &str, tag: u64) -> PyResult<Option<Instance>> {
        self.with(|it| {
            let pool = it.node(pool)?;
            it.call(|world| Ok(world.find_tag(pool, tag)?.map(Instance)))
        })
    }

    /// Makes room ahead for so many instances of a pool, or batches in a delay.
    fn reserve(&self, node: &str, count: usize) -> PyResult<()> {
        self.with(|it| {
            let node = it.node(node)?;
            it.call(|world| world.reserve(node, count))
        })
    }

    /// What has come to a pool and left it, by cause. The program must be `with_totals` for it.
    #[pyo3(signature = (pool, period = "running"))]
    fn totals<'py>(&self, py: Python<'py>, pool: &str, period: &str) -> Records<'py> {
        self.with(|it| {
            let totals =
                it.world.totals(it.node(pool)?, self::period(period)?).map_err(|error| it.error(error))?;
            records::all(py, totals.map(|total| records::total(py, it.world.program(), total)))
        })
    }

    /// The sum of `totals`.
    #[pyo3(signature = (pool, period = "running"))]
    fn total<'py>(&self, py: Python<'py>, pool: &str, period: &str) -> Record<'py> {
        self.with(|it| {
            let total =
                it.world.total(it.node(pool)?, self::period(period)?).map_err(|error| it.error(error))?;
            records::total(py, it.world.program(), total)
        })
    }

    /// Starts the running totals again from 0.
    fn clear_totals(&self) -> PyResult<()> {
        self.with(|it| {
            it.world.clear_totals();
            Ok(())
        })
    }

    /// For a `with` block whose calls stand together, and are undone if it raises or is cancelled.
    fn transaction(this: Bound<'_, Self>) -> Record<'_> {
        this.py().import("micromach._transaction")?.call_method1("Transaction", (this,))
    }

    /// Opens a transaction, for `commit` or `undo` to close. Its events wait until then.
    fn begin(&self) -> PyResult<()> {
        self.call(micromach::World::begin)
    }

    /// Makes the open transaction stand.
    fn commit(&self) -> PyResult<()> {
        self.call(micromach::World::commit)
    }

    /// Puts all back as it was at `begin`.
    fn undo(&self) -> PyResult<()> {
        self.call(micromach::World::undo)
    }

    /// Reports from now on when these values change, and when these nodes act. A member is watched in every instance.
    #[pyo3(signature = (*paths))]
    fn watch(&self, paths: Vec<String>) -> PyResult<()> {
        self.with(|it| {
            let nodes = paths.iter().map(|path| it.node(path)).collect::<PyResult<Vec<_>>>()?;
            it.call(|world| nodes.into_iter().try_for_each(|node| world.watch(node)))
        })
    }

    /// Stops watching these.
    #[pyo3(signature = (*paths))]
    fn unwatch(&self, paths: Vec<String>) -> PyResult<()> {
        self.with(|it| {
            paths.iter().for_each(|path| it.world.unwatch(Node::from_path(path)));
            Ok(())
        })
    }

    /// Takes all waiting events, oldest first.
    fn poll_events(&self, py: Python<'_>) -> PyResult<Vec<Py<PyAny>>> {
        self.with(|it| it.poll(py, None).map(|()| std::mem::take(&mut it.events)))
    }

    /// How many events a full queue has left out since the world was started, reset, restored or loaded.
    #[getter]
    fn dropped_events(&self) -> PyResult<u64> {
        self.with(|it| Ok(it.dropped_events + it.world.dropped_events()))
    }

    /// Stops or resumes the queueing of events, for steps that are being replayed.
    #[pyo3(signature = (muted = true))]
    fn mute_events(&self, muted: bool) -> PyResult<()> {
        self.with(|it| {
            it.world.mute_events(muted);
            it.is_muted = muted;
            Ok(())
        })
    }

    /// Every kind of fault since they were last cleared.
    #[getter]
    fn faults<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyFrozenSet>> {
        self.with(|it| PyFrozenSet::new(py, records::faults(it.faults | it.world.faults())))
    }

    /// Forgets the faults so far.
    fn clear_faults(&self) -> PyResult<()> {
        self.with(|it| {
            it.world.clear_faults();
            it.faults = Faults::empty();
            Ok(())
        })
    }

    /// The state as bytes that every binding, and any later version of the model or the library, can load.
    fn save(&self) -> PyResult<Vec<u8>> {
        self.call(|world| world.save())
    }

    /// Takes the state of a save, and gives how that had to change to fit the program.
    fn load<'py>(&self, py: Python<'py>, save: &[u8]) -> Records<'py> {
        self.with(|it| {
            let report = it.call(|world| world.load(save))?;
            it.clear_events();
            records::report(py, &report)
        })
    }

    /// Goes on under another program, and gives how the state had to change.
    fn reload<'py>(&self, py: Python<'py>, program: Py<Program>) -> Records<'py> {
        self.with(|it| {
            it.poll(py, None)?;
            let reloaded = it.world.reload(&program.get().inner);
            let report = reloaded.map_err(|error| errors::of_world(&program.get().inner, error))?;
            let former = std::mem::replace(&mut it.program, program);
            it.poll(py, Some(&former.get().inner))?;
            records::report(py, &report)
        })
    }

    /// The state for which the program has no place. It has no effect on play, and goes along in saves.
    fn parked<'py>(&self, py: Python<'py>) -> Records<'py> {
        self.with(|it| records::all(py, it.world.parked().map(|parked| records::parked(py, parked))))
    }

    /// Discards what is parked at a path and within it, and tells whether there was any.
    fn forget(&self, path: &str) -> PyResult<bool> {
        self.call(|world| Ok(world.forget(path)))
    }

    /// Discards all that is parked.
    fn forget_all(&self) -> PyResult<()> {
        self.with(|it| {
            it.world.forget_all();
            Ok(())
        })
    }

    /// The state for `restore`. It is quicker than a save, but only for the same program and version of the library.
    fn snapshot(&self) -> PyResult<Vec<u8>> {
        self.with(State::snapshot)
    }

    /// Goes back to a snapshot. Watches and parked state stay, and waiting events go.
    fn restore(&self, snapshot: &[u8]) -> PyResult<()> {
        self.with(|it| it.call(|world| world.restore(snapshot)).map(|()| it.clear_events()))
    }

    /// An independent world with the same state, watches and waiting events. In it, an open transaction is committed.
    fn copy(&self, py: Python<'_>) -> PyResult<Self> {
        self.with(|it| Ok(it.copy(py)?.into()))
    }

    fn __copy__(&self, py: Python<'_>) -> PyResult<Self> {
        self.copy(py)
    }

    #[pyo3(signature = (_memo, /))]
    fn __deepcopy__(&self, py: Python<'_>, _memo: &Bound<'_, PyAny>) -> PyResult<Self> {
        self.copy(py)
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        let pickle = self.with(|it| it.copy(py)?.into_pickle(py))?;
        (crate::unpickler(py, "unpickle_world")?, (pickle,)).into_pyobject(py)
    }

    fn __repr__(&self) -> PyResult<String> {
        self.call(|world| {
            let name = world.program().source_names().next().unwrap_or_default();
            Ok(format!("<World of {name} at step {}>", world.step_number()))
        })
    }
}
