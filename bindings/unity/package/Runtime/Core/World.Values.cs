using System;
using System.Text;

namespace Micromach
{
    public sealed unsafe partial class World
    {
        /// <summary>Finds a path that may name instances by their numbers: <c>towers[2].sell</c>.</summary>
        public (Node Node, Instance Instance) Find(string path)
        {
            using var world = owner.Lease();
            byte[] bytes = Encoding.UTF8.GetBytes(path);
            ulong node, instance;
            fixed (byte* first = bytes) Check(Native.mm_world_find(world.Raw, first, (ulong)bytes.Length, &node, &instance));
            return (new Node(node), new Instance(instance));
        }

        /// <summary>A node's value, or the whole part of a real pool or <c>let</c>. A member needs its instance.</summary>
        public long Get(Node node, Instance instance = default)
        {
            using var world = owner.Lease();
            long value;
            Check(Native.mm_world_get(world.Raw, node.Handle, instance.Handle, &value), node);
            return value;
        }

        /// <summary>The same, but false where <see cref="Get"/> would throw.</summary>
        public bool TryGet(Node node, Instance instance, out long value)
        {
            using var world = owner.Lease();
            long found = 0;
            int status = Native.mm_world_get(world.Raw, node.Handle, instance.Handle, &found);
            value = found;
            return status == Native.MM_OK;
        }

        /// <summary>A value with its fraction.</summary>
        public double GetReal(Node node, Instance instance = default)
        {
            using var world = owner.Lease();
            double value;
            Check(Native.mm_world_get_real(world.Raw, node.Handle, instance.Handle, &value), node);
            return value;
        }

        /// <summary>A value, however large.</summary>
        public BigNumber GetBig(Node node, Instance instance = default)
        {
            using var world = owner.Lease();
            mm_big value;
            Check(Native.mm_world_get_big(world.Raw, node.Handle, instance.Handle, &value), node);
            return new BigNumber(value);
        }

        /// <summary>The key of a choice's row. <see cref="Get"/> gives its place, and only an action changes it.</summary>
        public string GetChoice(Node choice, Instance instance = default)
        {
            using var world = owner.Lease();
            ulong size = 0;
            CheckUnlessTooSmall(Native.mm_world_get_choice(world.Raw, choice.Handle, instance.Handle, null, 0, &size), choice);
            fixed (byte* key = new byte[size])
            {
                Check(Native.mm_world_get_choice(world.Raw, choice.Handle, instance.Handle, key, size, null), choice);
                return Text.Of(key);
            }
        }

        /// <summary>A real pool's <c>max</c> at present, if it has one.</summary>
        public BigNumber? GetCapacityBig(Node pool, Instance instance = default)
        {
            using var world = owner.Lease();
            mm_big capacity;
            Check(Native.mm_world_get_capacity_big(world.Raw, pool.Handle, instance.Handle, &capacity), pool);
            return double.IsInfinity(capacity.mantissa) ? null : new BigNumber(capacity);
        }

        /// <summary>A pool's <c>max</c> at present, or <see cref="long.MaxValue"/>.</summary>
        public long GetCapacity(Node pool, Instance instance = default)
        {
            using var world = owner.Lease();
            long capacity;
            Check(Native.mm_world_get_capacity(world.Raw, pool.Handle, instance.Handle, &capacity), pool);
            return capacity;
        }

        /// <summary>Reads one member of every instance, in the order of <see cref="GetInstances"/>, and gives their count.</summary>
        public int GetAll(Node member, Span<long> values)
        {
            using var world = owner.Lease();
            uint count;
            fixed (long* first = values)
            {
                Check(Native.mm_world_get_all(world.Raw, member.Handle, first, (uint)values.Length, sizeof(long), &count), member);
            }
            return (int)count;
        }

        /// <summary>Sets a pool's amount, within its bounds.</summary>
        public void Set(Node pool, long amount, Instance instance = default)
        {
            using var world = owner.Lease();
            Check(Native.mm_world_set(world.Raw, pool.Handle, instance.Handle, amount), pool);
        }

        /// <summary>Adds to a pool's amount or takes from it, within its bounds.</summary>
        public void Add(Node pool, long change, Instance instance = default)
        {
            using var world = owner.Lease();
            Check(Native.mm_world_add(world.Raw, pool.Handle, instance.Handle, change), pool);
        }

        /// <summary><see cref="Set"/> for a real pool. Any other gets the whole part.</summary>
        public void SetBig(Node pool, BigNumber amount, Instance instance = default)
        {
            using var world = owner.Lease();
            mm_big raw = amount.Raw;
            Check(Native.mm_world_set_big(world.Raw, pool.Handle, instance.Handle, &raw), pool);
        }

        /// <summary><see cref="Add"/> for a real pool. Any other gets the whole part.</summary>
        public void AddBig(Node pool, BigNumber change, Instance instance = default)
        {
            using var world = owner.Lease();
            mm_big raw = change.Raw;
            Check(Native.mm_world_add_big(world.Raw, pool.Handle, instance.Handle, &raw), pool);
        }
    }
}
