using System;
using System.Collections.Generic;

namespace Micromach
{
    /// <summary>Finds the instances of attached objects by their tags. <see cref="World.FindTag"/> would look through a pool for each.</summary>
    internal sealed class TagIndex
    {
        // The top 16 bits tell a spawner that an instance has an object, even while that object's scene is not loaded. Saves hold them.
        private const ulong Mark = 0xA77A_0000_0000_0000, MarkBits = 0xFFFF_0000_0000_0000;

        private readonly World world;
        private readonly HashSet<Node> pools = new HashSet<Node>();
        private readonly Dictionary<(Node Pool, ulong Tag), Instance> instances = new Dictionary<(Node, ulong), Instance>();
        private Instance[] listed = Array.Empty<Instance>();
        private bool grewInTransaction;

        public TagIndex(World world)
        {
            this.world = world;
            world.Rewritten += OnRewritten;
            world.Ended += it =>
            {
                if (IsAttached(it.Tag) && Known(it.Node, it.Tag).IsNone) instances.Remove((it.Node, it.Tag));
            };
        }

        // A path's hash is the same in every process and release, which that of a string is not.
        public static ulong TagOf(string id) => Mark | (new Node(id).Handle & ~MarkBits);

        public static bool IsAttached(ulong tag) => (tag & MarkBits) == Mark;

        public Instance Find(Node pool, ulong tag)
        {
            if (pools.Add(pool)) Read(pool);
            return Known(pool, tag);
        }

        public void Add(Node pool, ulong tag, Instance instance)
        {
            instances[(pool, tag)] = instance;
            grewInTransaction |= world.InTransaction;
        }

        private Instance Known(Node pool, ulong tag) =>
            instances.TryGetValue((pool, tag), out Instance known) && world.IsAlive(known) && world.GetTag(known) == tag ? known : default;

        private void Read(Node pool)
        {
            grewInTransaction |= world.InTransaction;
            int count = world.CountInstancesIfAny(pool, default);
            if (count == 0) return;
            if (listed.Length < count) listed = new Instance[2 * count];
            foreach (Instance instance in listed.AsSpan(0, world.GetInstances(pool, listed)))
            {
                ulong tag = world.GetTag(instance);
                if (IsAttached(tag)) instances.TryAdd((pool, tag), instance);
            }
        }

        private void OnRewritten(Rewrite rewrite)
        {
            if (rewrite == Rewrite.Undo && !grewInTransaction) return;
            pools.Clear();
            instances.Clear();
            grewInTransaction = false;
        }
    }
}
