//! Tying entities to instances.

use godot::global::Error as Status;
use godot::prelude::*;

use super::MicromachWorld;
use super::calls::{self, Failure, count, locate};
use crate::game::instance_id;

#[godot_api(secondary)]
impl MicromachWorld {
    /// Begins one instance at once, and returns it. A nested pool needs its `outer` instance.
    #[func]
    fn spawn(&self, pool: String, #[opt(default = 0)] outer: i64, #[opt(default = 0)] tag: i64) -> i64 {
        let spawned = self
            .change(|game| Ok(game.spawn(locate(&game.world, &pool, outer)?, tag.cast_unsigned(), &[])?));
        instance_id(spawned.ok())
    }

    /// Ends an instance at once, with those inside it.
    #[func]
    fn despawn(&self, instance: i64) -> Status {
        self.command(|game| Ok(game.world.despawn(calls::instance(instance)?)?))
    }

    /// A pool's instances, oldest first. A nested pool without `outer` gives those of every outer instance.
    #[func]
    fn get_instances(&self, pool: String, #[opt(default = 0)] outer: i64) -> PackedInt64Array {
        self.read(|world| {
            Ok(world.instances(locate(world, &pool, outer)?)?.map(Some).map(instance_id).collect())
        })
    }

    /// Whether an instance is alive.
    #[func]
    fn has_instance(&self, instance: i64) -> bool {
        self.read(|world| Ok(calls::instance(instance).is_ok_and(|instance| world.tag(instance).is_ok())))
    }

    /// Makes room for so many instances of a pool, or batches in a delay, so that it does not allocate until it has more.
    #[func]
    fn reserve(&self, pool: String, instances: i64) -> Status {
        self.command(|game| {
            Ok(game.world.reserve(locate(&game.world, &pool, 0)?.node, count("instances", instances)?)?)
        })
    }

    /// An instance's tag, which is 0 until the game sets it.
    #[func]
    fn get_tag(&self, instance: i64) -> i64 {
        self.read(|world| Ok(world.tag(calls::instance(instance)?)?.cast_signed()))
    }

    /// Gives an instance a number of the game's own, such as its place on the map. It is saved with it.
    /// That of an attached instance stays as it is.
    #[func]
    fn set_tag(&self, instance: i64, tag: i64) -> Status {
        self.command(|game| {
            let (instance, tag) = (calls::instance(instance)?, tag.cast_unsigned());
            if game.attachments.node_of(&game.world, instance).is_some() && game.world.tag(instance)? != tag {
                return Err(Failure::Argument(
                    "the instance is attached, and its node is found by its tag".into(),
                ));
            }
            Ok(game.set_tag(instance, tag)?)
        })
    }

    /// The oldest instance of a pool that has this tag, or 0.
    #[func]
    fn find_tag(&self, pool: String, tag: i64) -> i64 {
        let found =
            self.consult(|game| Ok(game.find_tag(locate(&game.world, &pool, 0)?.node, tag.cast_unsigned())?));
        instance_id(found.ok().flatten())
    }

    /// An instance's number in its pool: the 3 of `towers[3]`.
    #[func]
    fn get_instance_number(&self, instance: i64) -> i64 {
        self.read(|world| Ok(world.instance_number(calls::instance(instance)?)?.cast_signed()))
    }

    /// The instance in which an instance of a nested pool lies, or 0.
    #[func]
    fn get_outer_instance(&self, instance: i64) -> i64 {
        self.read(|world| Ok(instance_id(world.outer_instance(calls::instance(instance)?)?)))
    }
}
