using System;
using System.Runtime.InteropServices;

namespace Micromach
{
    public sealed unsafe partial class World
    {
        private mm_first[] firsts = Array.Empty<mm_first>();

        /// <summary>Begins one instance, with a tag of the game's own. A nested pool needs its outer instance.</summary>
        public Instance Spawn(Node pool, ulong tag = 0, Instance outer = default)
        {
            using var world = owner.Lease();
            ulong instance;
            Check(Native.mm_world_spawn(world.Raw, pool.Handle, outer.Handle, tag, &instance), pool);
            return new Instance(instance);
        }

        /// <summary><see cref="Spawn"/>, with first values for some of the instance's pools. After a failure nothing has begun.</summary>
        public Instance SpawnWith(Node pool, ReadOnlySpan<FirstValue> firstValues, ulong tag = 0, Instance outer = default)
        {
            using var world = owner.Lease();
            // Mono 6.8 lacks the indexer that .NET Standard 2.1 declares for a read-only span.
            Span<FirstValue> given = MemoryMarshal.CreateSpan(ref MemoryMarshal.GetReference(firstValues), firstValues.Length);
            if (firsts.Length < given.Length) firsts = new mm_first[given.Length];
            for (int index = 0; index < given.Length; index++) firsts[index] = given[index].Raw;
            ulong instance;
            int status;
            fixed (mm_first* first = firsts)
            {
                status = Native.mm_world_spawn_with(world.Raw, pool.Handle, outer.Handle, tag, first, (uint)given.Length, &instance);
            }
            Node blamed = pool;
            for (int index = 0; status == Native.MM_ERROR_UNKNOWN_NODE && index < given.Length && Model.InfoOf(blamed) != null; index++)
            {
                blamed = given[index].Member;
            }
            Check(status, blamed);
            return new Instance(instance);
        }

        /// <summary>The oldest instance of a pool that has this tag, or none. It looks through the pool.</summary>
        public Instance FindTag(Node pool, ulong tag)
        {
            using var world = owner.Lease();
            ulong instance;
            Check(Native.mm_world_find_tag(world.Raw, pool.Handle, tag, &instance), pool);
            return new Instance(instance);
        }

        /// <summary>Ends an instance, with those inside it.</summary>
        public void Despawn(Instance instance)
        {
            using var world = owner.Lease();
            Check(Native.mm_world_despawn(world.Raw, instance.Handle));
        }

        /// <summary>Whether an instance has begun and not ended.</summary>
        public bool IsAlive(Instance instance)
        {
            using var world = owner.Lease();
            ulong tag;
            int status = Native.mm_world_get_tag(world.Raw, instance.Handle, &tag);
            if (status != Native.MM_ERROR_UNKNOWN_INSTANCE) Check(status);
            return status == Native.MM_OK;
        }

        /// <summary>How many instances <see cref="GetInstances"/> would list.</summary>
        public int CountInstances(Node pool, Instance outer = default)
        {
            using var world = owner.Lease();
            uint count;
            CheckUnlessTooSmall(Native.mm_world_instances(world.Raw, pool.Handle, outer.Handle, null, 0, 0, &count), pool);
            return (int)count;
        }

        /// <summary>The same, but 0 if the pool or its outer instance is gone, as either may come back.</summary>
        internal int CountInstancesIfAny(Node pool, Instance outer)
        {
            using var world = owner.Lease();
            uint count = 0;
            int status = Native.mm_world_instances(world.Raw, pool.Handle, outer.Handle, null, 0, 0, &count);
            if ((Status)status is not (Status.UnknownNode or Status.NotInstancePool or Status.UnknownInstance)) CheckUnlessTooSmall(status);
            return (int)count;
        }

        /// <summary>
        /// Lists a pool's instances, oldest first, and gives their count. A nested pool without its
        /// <paramref name="outer"/> gives those of every outer instance.
        /// </summary>
        public int GetInstances(Node pool, Span<Instance> instances, Instance outer = default)
        {
            using var world = owner.Lease();
            uint count, room = (uint)instances.Length;
            fixed (Instance* first = instances)
            {
                Check(Native.mm_world_instances(world.Raw, pool.Handle, outer.Handle, (ulong*)first, room, sizeof(ulong), &count), pool);
            }
            return (int)count;
        }

        /// <summary>Makes room for so many instances of a pool, or batches in a delay, so that the library need not allocate for them later.</summary>
        public void Reserve(Node pool, uint count)
        {
            using var world = owner.Lease();
            Check(Native.mm_world_reserve(world.Raw, pool.Handle, count), pool);
        }

        /// <summary>An instance's tag, which is 0 until the game sets it.</summary>
        public ulong GetTag(Instance instance)
        {
            using var world = owner.Lease();
            ulong tag;
            Check(Native.mm_world_get_tag(world.Raw, instance.Handle, &tag));
            return tag;
        }

        /// <summary>Gives an instance a tag, which is saved with it and comes with its events.</summary>
        public void SetTag(Instance instance, ulong tag)
        {
            using var world = owner.Lease();
            Check(Native.mm_world_set_tag(world.Raw, instance.Handle, tag));
        }

        /// <summary>An instance's number in its pool: the 3 of <c>towers[3]</c>.</summary>
        public ulong GetNumber(Instance instance)
        {
            using var world = owner.Lease();
            ulong number;
            Check(Native.mm_world_instance_number(world.Raw, instance.Handle, &number));
            return number;
        }

        /// <summary>The instance in which an instance lies, if any.</summary>
        public Instance GetOuter(Instance instance)
        {
            using var world = owner.Lease();
            ulong outer;
            Check(Native.mm_world_outer_instance(world.Raw, instance.Handle, &outer));
            return new Instance(outer);
        }
    }
}
