using System;
using System.Collections.Generic;
using System.Linq;
using static Micromach.Tests.Check;
using static Micromach.Tests.WorldTests;

namespace Micromach.Tests
{
    /// <summary>Transactions as <c>using</c> scopes.</summary>
    internal static class TransactionTests
    {
        public static void AScopeUndoesUnlessItIsCommitted()
        {
            using World world = Start();
            var changes = new List<long>();
            world.Watch("gold");
            world.Changed += it => changes.Add(it.NewValue);
            ulong before = world.Hash;
            Instance camp = default;
            Throws<MicromachException>(() =>
            {
                using Transaction failing = world.Begin();
                world.Add("gold", 20);
                camp = world.Spawn("camps");
                world.Poll();
                world.Add("gold", -50);
                failing.Commit();
            });
            world.Poll();
            Equal((world.Hash, world.IsAlive(camp), world.InTransaction, changes.Count), (before, false, false, 0));

            using (Transaction deal = world.Begin())
            {
                world.Add("gold", 25);
                world.Fire("smith");
                deal.Commit();
            }
            world.Poll();
            Equal((string.Join(" ", changes), world.Get("swords")), ("15", 1L));
        }

        public static void AScopeEndsOnlyItsOwnTransaction()
        {
            World world = Start();
            Transaction first = world.Begin();
            Fails(() => world.Begin(), Status.InTransaction, "transaction");
            Fails(() => world.Reset(0), Status.InTransaction, "transaction");
            first.Commit();
            using Transaction second = world.Begin();
            world.Set("gold", 5);
            first.Dispose();
            Fails(first.Commit, Status.NoTransaction, "not open");
            Equal((world.InTransaction, world.Get("gold")), (true, 5L));
            world.Dispose();
        }

        public static void AMapSeesNothingOfAnOpenTransaction()
        {
            using World world = Start();
            Instance old = world.Spawn("camps");
            var made = new List<Instance>();
            using var early = new EntityMap<int>(world, "camps", Note, _ => { });
            int Note(Instance instance)
            {
                made.Add(instance);
                return 0;
            }

            // The load's own event is still waiting.
            world.Load(world.Save());
            EntityMap<int> late;
            using (world.Begin())
            {
                world.Despawn(old);
                world.Spawn("camps");
                late = new EntityMap<int>(world, "camps", Note, _ => { });
                world.Poll();
            }
            world.Poll();
            Equal((early.Entities.Keys.Single(), late.Entities.Keys.Single(), made.Distinct().Single()), (old, old, old));
            late.Dispose();
        }
    }
}
