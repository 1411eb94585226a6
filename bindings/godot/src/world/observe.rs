//! Reading and watching values.

use godot::global::Error as Status;
use godot::prelude::*;

use super::MicromachWorld;
use super::calls::{Failure, locate};
use crate::big_number::MicromachBigNumber;

#[godot_api(secondary)]
impl MicromachWorld {
    /// The value of a node, or the whole part of a real pool or `let`. That of a choice is its row's place.
    #[func]
    fn get_value(&self, path: String, #[opt(default = 0)] instance: i64) -> i64 {
        self.read(|world| Ok(world.get(locate(world, &path, instance)?)?))
    }

    /// The value of a node or `let`, with its fraction.
    #[func]
    fn get_real(&self, path: String, #[opt(default = 0)] instance: i64) -> f64 {
        self.read(|world| Ok(world.get_real(locate(world, &path, instance)?)?))
    }

    /// The value of a node or `let`, however large.
    #[func]
    fn get_big(&self, path: String, #[opt(default = 0)] instance: i64) -> Gd<MicromachBigNumber> {
        MicromachBigNumber::wrap(self.read(|world| Ok(world.get_big(locate(world, &path, instance)?)?)))
    }

    /// The key of the row that a choice holds. Only an action changes it.
    #[func]
    fn get_choice(&self, path: String, #[opt(default = 0)] instance: i64) -> String {
        self.read(|world| Ok(world.choice(locate(world, &path, instance)?)?.into()))
    }

    /// A real pool's `max` at present; `null` if it has none.
    #[func]
    fn get_capacity_big(
        &self,
        path: String,
        #[opt(default = 0)] instance: i64,
    ) -> Option<Gd<MicromachBigNumber>> {
        self.read(|world| Ok(world.capacity_big(locate(world, &path, instance)?)?))
            .map(MicromachBigNumber::wrap)
    }

    /// A pool's `max` at present; the greatest `int` if it has none.
    #[func]
    fn get_capacity(&self, path: String, #[opt(default = 0)] instance: i64) -> i64 {
        self.read(|world| Ok(world.capacity(locate(world, &path, instance)?)?.unwrap_or(i64::MAX)))
    }

    /// Several values at once.
    #[func]
    fn get_values(&self, paths: PackedStringArray, #[opt(default = 0)] instance: i64) -> PackedInt64Array {
        self.read(|world| {
            let get = |path: &GString| Ok(world.get(locate(world, &path.to_string(), instance)?)?);
            paths.as_slice().iter().map(get).collect()
        })
    }

    /// One member of every instance, such as `"creeps.health"`, in the order of `get_instances`.
    #[func]
    fn get_all(&self, member: String) -> PackedInt64Array {
        self.read(|world| {
            let member = locate(world, &member, 0)?.node;
            let pool = world.program().node(member).and_then(|info| info.instance_pool());
            let mut values = PackedInt64Array::new();
            values.resize(pool.map_or(Ok(1), |pool| world.instances(pool).map(|all| all.len()))?);
            world.get_all(member, values.as_mut_slice())?;
            Ok(values)
        })
    }

    /// Emits `value_changed` and `node_acted` for this path from now on. A member is watched in every instance.
    #[func]
    fn watch(&self, path: String) -> Status {
        let watched = self.consult(|game| match game.watch(&path) {
            Err(micromach::Error::UnknownNode(_)) => Err(Failure::UnknownPath(path)),
            other => Ok(other?),
        });
        watched.err().unwrap_or(Status::OK)
    }

    /// Stops watching.
    #[func]
    fn unwatch(&self, path: String) {
        if self.is_started() {
            _ = self.consult(|game| {
                game.unwatch(&path);
                Ok(())
            });
        }
    }

    /// The `FAULT_` bits of all that has gone wrong since `clear_faults`.
    #[func]
    fn get_faults(&self) -> u32 {
        self.read(|world| Ok(world.faults().bits()))
    }

    /// Forgets the faults so far.
    #[func]
    fn clear_faults(&self) {
        if self.is_started() {
            _ = self.consult(|game| {
                game.world.clear_faults();
                Ok(())
            });
        }
    }
}
