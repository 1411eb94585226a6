using System;
using System.Collections.Generic;

namespace Micromach
{
    /// <summary>
    /// Keeps one entity of the game's for each instance in a pool, through loads, rollbacks, reloads and transactions.
    /// It acts when it is made, and during <see cref="World.Poll"/>.
    /// </summary>
    public sealed class EntityMap<T> : IDisposable
    {
        private readonly World world;
        private readonly Node pool;
        private readonly Instance outer;
        private readonly Func<Instance, T> make;
        private readonly Action<T> remove;
        private readonly Dictionary<Instance, T> entities = new Dictionary<Instance, T>();
        private readonly List<Instance> leaving = new List<Instance>();
        private bool disposed;
        private Instance[] listed = Array.Empty<Instance>();

        /// <summary>Makes the entities of the instances that are alive, and follows the pool from now on.</summary>
        /// <remarks>
        /// Without its outer instance, a nested pool is followed in all of them. A map that is made in a transaction starts at the
        /// first poll after that.
        /// </remarks>
        /// <exception cref="MicromachException">The model has no such instance pool.</exception>
        public EntityMap(World world, Node pool, Func<Instance, T> make, Action<T> remove, Instance outer = default)
        {
            (this.world, this.pool, this.make, this.remove, this.outer) = (world, pool, make, remove, outer);
            int count = world.CountInstances(pool, outer);
            if (world.InTransaction) world.NextPoll += Match;
            else Match(count);
            world.Began += OnBegan;
            world.Ended += OnEnded;
            world.Replaced += OnReplaced;
            world.EventsLost += Match;
        }

        /// <summary>The entities, by their instances.</summary>
        public IReadOnlyDictionary<Instance, T> Entities => entities;

        /// <summary>Removes every entity, and stops following the pool.</summary>
        public void Dispose()
        {
            disposed = true;
            world.Began -= OnBegan;
            world.Ended -= OnEnded;
            world.Replaced -= OnReplaced;
            world.EventsLost -= Match;
            RemoveEntities(keepLiving: false);
        }

        private void OnBegan(WorldEvent began)
        {
            if (began.Node == pool && IsInOuter(began.Instance)) Make(began.Instance);
        }

        private bool IsInOuter(Instance instance)
        {
            while (!outer.IsNone && instance != outer && world.IsAlive(instance)) instance = world.GetOuter(instance);
            return outer.IsNone || instance == outer;
        }

        private void OnEnded(WorldEvent ended) => Remove(ended.Instance);

        private void OnReplaced()
        {
            RemoveEntities(keepLiving: false);
            Match();
        }

        private void Match()
        {
            RemoveEntities(keepLiving: true);
            Match(world.CountInstancesIfAny(pool, outer));
        }

        private void Match(int count)
        {
            if (count == 0) return;
            if (listed.Length < count) listed = new Instance[2 * count];
            foreach (Instance instance in listed.AsSpan(0, world.GetInstances(pool, listed, outer))) Make(instance);
        }

        private void Make(Instance instance)
        {
            if (disposed || entities.ContainsKey(instance) || !world.IsAlive(instance)) return;
            entities[instance] = make(instance);
        }

        private void Remove(Instance instance)
        {
            if (entities.Remove(instance, out T entity)) remove(entity);
        }

        private void RemoveEntities(bool keepLiving)
        {
            foreach (KeyValuePair<Instance, T> entry in entities)
            {
                if (!keepLiving || !world.IsAlive(entry.Key)) leaving.Add(entry.Key);
            }
            // A callback may dispose the map, which comes through here again.
            while (leaving.Count > 0)
            {
                Instance last = leaving[leaving.Count - 1];
                leaving.RemoveAt(leaving.Count - 1);
                Remove(last);
            }
        }
    }
}
