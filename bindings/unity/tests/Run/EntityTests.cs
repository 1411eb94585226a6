using System;
using System.Collections.Generic;
using static Micromach.Tests.Check;
using static Micromach.Tests.WorldTests;

namespace Micromach.Tests
{
    /// <summary>Whatever happens to the world, a poll leaves one entity for each instance.</summary>
    internal static class EntityTests
    {
        public static void EntitiesMatchInstancesThroughRandomPlay()
        {
            using World world = Start(eventCapacity: 3);
            using Model full = Model.Compile("full", Forge), bare = Model.Compile("bare", "pool gold");
            var alive = new HashSet<Instance>();
            Instance Make(Instance instance)
            {
                True(alive.Add(instance));
                return instance;
            }
            using var map = new EntityMap<Instance>(world, "camps", Make, it => True(alive.Remove(it)));

            byte[] save = world.Save(), snapshot = new byte[4096];
            world.Snapshot(snapshot);
            var random = new Random(1);
            Action[] actions =
            {
                () => world.Set("camps", random.Next(5)),
                () => world.Set("camps", random.Next(5)),
                () => save = world.Save(),
                () => world.Load(save),
                () => world.Snapshot(snapshot),
                () => world.Restore(snapshot),
                () => world.Reset(0),
                () =>
                {
                    using Transaction deal = world.Begin();
                    world.Set("camps", random.Next(5));
                    world.Poll();
                    world.Set("camps", random.Next(5));
                    if (random.Next(2) == 0) deal.Commit();
                },
                () =>
                {
                    world.Muted = true;
                    world.Set("camps", random.Next(5));
                    world.Muted = false;
                },
                () =>
                {
                    world.Reload(bare);
                    if (random.Next(2) == 0) world.Poll();
                    world.Reload(full);
                },
            };
            for (int round = 0; round < 5000; round++)
            {
                for (int count = random.Next(4); count >= 0; count--) actions[random.Next(actions.Length)]();
                world.Poll();
                var listed = new Instance[world.CountInstances("camps")];
                world.GetInstances("camps", listed);
                True(alive.SetEquals(listed) && alive.SetEquals(map.Entities.Keys));
            }
        }

        public static void TheLastCreepEndsTheGame()
        {
            using World world = Start(@"Creep { pool health }   pool creeps of Creep at 1100 max 1100
                user drain storm   creeps -all-> storm   end won : creeps == 0 ""You win""");
            var (removed, creeps, end) = (0, -1L, default(Node));
            using var map = new EntityMap<int>(world, "creeps", _ => 0, _ => removed++);
            world.Changed += it => creeps = it.NewValue;
            world.EndReached += it => end = it.Node;
            world.Watch("creeps");
            world.Fire("storm");
            world.Poll();
            Equal((removed, map.Entities.Count, creeps, world.DroppedEvents), (1100, 0, 0L, 0ul));
            True(end == "won");
        }

        public static void ANestedPoolIsFollowedInOneInstance()
        {
            using World world = Start();
            Instance first = world.Spawn("camps"), second = world.Spawn("camps");
            using var map = new EntityMap<int>(world, "camps.tents", _ => 0, _ => { }, second);
            world.Set("camps.tents", 2, first);
            world.Set("camps.tents", 1, second);
            world.Poll();
            Equal(map.Entities.Count, 1);
            world.Despawn(second);
            world.Poll();
            Equal(map.Entities.Count, 0);
        }
    }
}
